"""From the files of a submission to a program for each exercise. Nothing here runs them."""
