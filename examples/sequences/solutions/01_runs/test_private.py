from grader.checks import Exercise, expect

run_lengths = Exercise("run_lengths")


@run_lengths.check(points=2)
def test_spaces_and_digits():
    """treats spaces and digits like any other character"""
    return expect(run_lengths("  777 "), [(" ", 2), ("7", 3), (" ", 1)])
