"""A course as a static web site, on which the same engine and checks run in the browser."""
