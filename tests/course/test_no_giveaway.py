"""No function that ships to students is an answer, whatever the order of its arguments."""

from contextlib import suppress
from functools import cache, partial
from inspect import isclass, isfunction, signature
from itertools import permutations
from pathlib import Path

import pytest
from checks.trial_course import kit_of

from grader.checks.attempt import Attempt
from grader.checks.exercise import Check
from grader.checks.loading import run_course_file
from grader.course.model import load_course
from grader.runtime.replies import Reply
from grader.runtime.steps import Stepper

COURSE = load_course(Path(__file__).parents[2])
EXERCISES = COURSE.root / "exercises"
# The last kata's answers are tests, which have no recorded results to compare with.
FORMULA_KATAS = [kata for kata in COURSE.katas if kata.name != "testing"]


def takes(function, count):
    with suppress(TypeError):
        return bool(signature(function).bind(*range(count)))
    return False


def contents(value):
    """What a value holds. A function that needs no arguments holds what it returns, too."""
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Check) or isclass(value):
        return list(vars(value).values())
    if isinstance(value, partial):
        return [value.func, *value.args, value.keywords]
    if not isfunction(value):
        return []
    held = [value.__defaults__, value.__kwdefaults__, getattr(value, "__wrapped__", None)]
    held += [cell.cell_contents for cell in value.__closure__ or ()]
    if is_shipped(value) and takes(value, 0) and not value.__name__.startswith("test_"):
        held.append(value())
    return held


def is_shipped(value):
    return isfunction(value) and Path(value.__code__.co_filename).is_relative_to(EXERCISES)


def reachable(namespace):
    seen, waiting = {}, [value for name, value in namespace.items() if not name.startswith("__")]
    while waiting:
        if id(value := waiting.pop()) not in seen:
            seen[id(value)] = value
            waiting += contents(value)
    return list(filter(is_shipped, seen.values()))


@cache
def shipped():
    """The functions in every kata's files but its stub, and in the modules that katas share."""
    functions = {}
    for kata in COURSE.katas:
        for path in {*kata.folder.glob("*.py"), *EXERCISES.glob("*.py")} - {kata.stub}:
            functions |= {place_of(f): f for f in reachable(run_course_file(kata, path))}
    # A check's body only describes calls, and a picture draws them.
    prefixes = ("test_", "picture_", "live_")
    return [f for f in functions.values() if not f.__name__.startswith(prefixes)]


def place_of(function):
    code = function.__code__
    return f"{Path(code.co_filename).name}:{code.co_firstlineno} {code.co_name}"


def answering(scope):
    stepper = Stepper(scope)

    def ask(payload):
        reply = Reply()
        with suppress(Exception):
            stepper.take(payload, reply)
        return reply

    return ask


def reordered(function, order):
    return lambda *arguments: function(*(arguments[place] for place in order))


def giveaways(checklist, functions, solutions):
    """Those that pass the exercise's main check. One case is enough to clear most."""
    batch, count = (
        checklist.suite.recorded_batch(checklist.main_check),
        len(checklist.spec.parameters),
    )
    batches = [batch.only(batch.claims[-1:]), batch]
    orders = list(permutations(range(count))) if count < 6 else [range(count)]
    for function in (f for f in functions if takes(f, count)):
        scopes = (solutions | {checklist.spec.name: reordered(function, order)} for order in orders)
        attempts = (Attempt(checklist, answering(scope)) for scope in scopes)
        if any(not any(map(attempt.run, batches)) for attempt in attempts):
            yield place_of(function)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kata", FORMULA_KATAS, ids=lambda kata: kata.name)
def test_no_shipped_function_passes_as_an_answer(kata):
    solutions = run_course_file(kata, kata.solution)
    for name, checklist in kit_of(kata).checklists.items():
        assert list(giveaways(checklist, [solutions[name]], solutions)), (
            "the search misses an answer"
        )
        assert list(giveaways(checklist, shipped(), solutions)) == [], name
