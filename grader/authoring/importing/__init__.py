"""`grader import`: makes a kata of an nbgrader source notebook or an Otter master.

`beside` chooses the files that come along, `placing` writes the kata's folders, and `examining`
runs the solution and the blank version.
"""
