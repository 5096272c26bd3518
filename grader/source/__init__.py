"""From the files of a submission to the programs worth trying. Nothing here runs them.

file -> cells -> statements -> `Work` -> for each exercise, its `Answers`, made of `Candidate`s
"""
