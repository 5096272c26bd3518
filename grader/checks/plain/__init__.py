"""Plain tests: ordinary Python with `assert`, run in the judge against an answer in a worker.

    from runs import encode

    def test_counts_a_run():
        assert encode("aab") == [("a", 2), ("b", 1)]

`encode` is a handle. Calling it sends the argument to the worker, and the list comes back as data.
The comparison is made here, where the answer can patch nothing and read no expected value.

| module | job |
|---|---|
| `checks`, `files`, `tests`, `fixtures`, `properties` | a test file's tests and their cases |
| `running`, `budget`, `guard`, `workspace` | one test, within limits, to a verdict |
| `rewriting`, `environment`, `calls`, `mocking`, `nose_tools` | what its code meets |
| `session`, `handles`, `held`, `classes`, `shipping` | what crosses, and in what form |
| `precedent`, `comparing` | what the solution's run shows to be due |
"""
