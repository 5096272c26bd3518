"""The bundled katas' plain tests are there to be read. They may fail no answer that is right."""

from pathlib import Path

import pytest
from checks.trial_course import answering, kit_of

from grader.checks.attempt import Attempt
from grader.course.model import load_course

COURSE = load_course(Path(__file__).parents[2])
KATAS = [kata for kata in COURSE.katas if kata.name != "testing"]

# Each goes between the solution and the checks.
HABITS = """
def as_lists(value, arguments):
    if isinstance(value, list | tuple):
        return [as_lists(part, arguments) for part in value]
    return np.asarray(value).tolist()

def as_objects(value, arguments):
    return value.astype(object) if isinstance(value, np.ndarray) else value

def numbers_in_arrays(value, arguments):
    return np.array([value]) if np.isscalar(value) else value

def three_too_large(value, arguments):
    return [part + 3 for part in value] if isinstance(value, list | tuple) else value + 3

def spoiling_the_arguments(value, arguments):  # It costs a point, but not the exercise.
    value = copy.deepcopy(value)
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            argument += 7
    return value
"""


def passes(checklist, check, habit):
    name, solution = checklist.spec.name, checklist.suite.kata.name
    code = f"""
import copy
{COURSE.kata(solution).solution.read_text("utf-8")}
{HABITS}
right = {name}
def {name}(*arguments):
    return {habit}(right(*arguments), arguments)
"""
    return Attempt(checklist, answering(code)).settle(check) is None


@pytest.mark.parametrize("kata", KATAS, ids=lambda kata: kata.name)
def test_an_example_and_a_property_judge_values_and_nothing_else(kata):
    checklists = kit_of(kata).checklists.values()
    plain = [
        (checklist, check) for checklist in checklists for check in checklist.checks if check.live
    ]
    assert {hasattr(check.body, "hypothesis") for _, check in plain} == {False, True}
    for checklist, check in plain:
        gates = [each for each in checklist.checks if not each.points]
        assert gates[-1] is check, "a failure that can be diagnosed must come first"
        for habit in ("as_lists", "as_objects", "numbers_in_arrays", "spoiling_the_arguments"):
            assert passes(checklist, check, habit), (check.name, habit)
        assert not passes(checklist, check, "three_too_large"), check.name
