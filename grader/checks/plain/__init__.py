"""Plain tests: ordinary Python with `assert`, run in the judge against an answer in a worker.

    from runs import encode

    def test_counts_a_run():
        assert encode("aab") == [("a", 2), ("b", 1)]

`encode` is a handle. Calling it sends the argument to the worker, and the list comes back as data.
The comparison is made here, where the answer can patch nothing and read no expected value.

| module | job |
|---|---|
| `files`, `fixtures`, `properties` | a test file's tests, and their arguments and cases |
| `running` | one test, on a budget, to a verdict |
| `rewriting`, `environment`, `calls`, `mocking`, `nose_tools` | what its code meets |
| `session`, `handles`, `places`, `classes`, `shipping` | what crosses, and in what form |
"""
