from hypothesis import strategies as st

from grader.checks import Exercise, expect

run_lengths = Exercise("run_lengths")
longest_run = Exercise("longest_run")

RUNS = st.lists(st.integers(1, 4), max_size=6).map(lambda ns: list(zip("abAbab", ns, strict=False)))


@run_lengths.check(RUNS, examples=[[]])
def test_run_lengths_undo_repetition(runs):
    """finds the runs that a text was built from"""
    return expect(run_lengths("".join(letter * count for letter, count in runs)), runs)


@longest_run.check(st.text("ab", max_size=12), examples=["", "abbbaa"])
def test_longest_run_is_the_longest_that_fits(text):
    """is the most repeats of one letter that occur in the text"""
    fits = [n for n in range(len(text) + 1) if "a" * n in text or "b" * n in text]
    return expect(longest_run(text), fits[-1])
