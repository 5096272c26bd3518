"""Known mistakes in kata 2, beyond those that the grader recognises in any formula.

Each function gives what the mistake would return. None of them is a right answer.
"""


from grader.checks import Exercise

sigmoid = Exercise("sigmoid")


@sigmoid.mistake(
    "Your values run from 0 to 1: that is the logistic function. This kata's σ runs from −1 to 1."
)
def zero_to_one(expected):
    return (expected + 1) / 2
