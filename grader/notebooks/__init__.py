"""Katas whose source is an nbgrader source notebook or an Otter master.

| module | job |
|---|---|
| `document` | a notebook file as cells, with their metadata and outputs |
| `nbgrader`, `otter`, `otter_cells` | each format, read into the `Master` of `model` |
| `masters`, `student_version` | a kata's master, and what students get of it |
| `work`, `matching`, `written` | a submission, with each of its cells traced to the master's |
| `names`, `scope`, `trying` | what a test's names mean, and one test's verdict |
| `given` | the data that came with the notebook, and whether a student changed it |
| `plans`, `alternatives`, `passes`, `runs` | an order of cells and tests, and one run of it |
| `kata_grader`, `one_file`, `verdicts` | which runs to make, and the scores |
"""
