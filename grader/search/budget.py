"""The search's budget. It is counted in work, so that an answer always gets the same advice.

A unit of work takes about a microsecond.
"""

from grader.runtime.edits import Edit, Tried

WHOLE = 400_000

# What each thing costs.
ROUND_TRIP = 400
RUN = 220
PLAIN_TEST = 2_000
JUDGEMENT = 150
RESULT = 25
PROPOSAL = 14
CHARACTER = 0.6  # of source to compile
BYTE = 0.02  # of results
LINE = 1.5
CALL = 1.5


def work_of(edit: Edit, outcomes: list[Tried]) -> float:
    """What it took to try an edit in the worker. Its counts may be lies, but earn no refund."""
    work = ROUND_TRIP + CHARACTER * sum(map(len, edit.sources))
    for tried in outcomes:
        work += RUN + LINE * max(tried.lines, 0) + CALL * max(tried.calls, 0)
        work += BYTE * (len(tried.reply.layouts) + len(tried.reply.numbers))
    return work
