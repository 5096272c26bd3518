"""Which kata a class was set, when the instructor has not said."""

from collections import Counter

from grader.course.model import Course, Kata
from grader.errors import UserError
from grader.grading.reading import Reading


def assigned_kata(course: Course, readings: list[Reading]) -> tuple[Kata, str]:
    """The one kata that the work points to, and a line that says so.

    Half of the class must have it, and no other may be started by over a quarter: a helper can
    bear the name of another kata's exercise, but so can the second kata of an assignment.
    """
    readable = [reading for reading in readings if not reading.problem]
    starts = Counter(name for reading in readable for name in sorted(reading.started))
    ranked = starts.most_common()
    tally = [f"{name} ({count} of {len(readings)})" for name, count in ranked]
    if ranked:
        (name, count), rivals = ranked[0], ranked[1:]
        have_it = count if rivals else sum(name in reading.progress for reading in readable)
        if 2 * have_it >= len(readable) and all(4 * n <= len(readable) for _, n in rivals):
            left_out = f" Left out: {', '.join(tally[1:])}." if rivals else ""
            return course.kata(name), f"Counted katas: {tally[0]}.{left_out}"
    raise UserError(
        f"The work does not point to one kata (started: {', '.join(tally) or 'none'}). "
        "Name what was assigned with --kata, repeated if there are several."
    )
