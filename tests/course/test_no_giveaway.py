"""No function that ships to students is an answer, whatever the order of its arguments."""

from contextlib import suppress
from functools import cache, partial
from inspect import isclass, isfunction, signature
from itertools import permutations
from pathlib import Path

import pytest

from grader.checks.attempt import Attempt
from grader.checks.batch import Batch
from grader.checks.exercise import Check, Mistake
from grader.checks.suite import Suite, run_course_file
from grader.course.model import load_course
from grader.runtime.arguments import Arguments
from grader.runtime.calls import Reply, surroundings
from grader.runtime.values import Packer

COURSE = load_course(Path(__file__).parents[2])
EXERCISES = COURSE.root / "exercises"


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
    if isinstance(value, Check | Mistake) or isclass(value):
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
def shipped(name):
    kata = COURSE.kata(name)
    paths = [*map(kata.support, ("test", "mistakes", "plot")), EXERCISES / "kata_support.py"]
    return [function for path in paths for function in reachable(run_course_file(kata, path))]


def suspects(kata):
    """All of a kata's own functions, and those of other katas that do not rework an answer."""
    others = (f for other in COURSE.katas if other is not kata for f in shipped(other.name))
    foreign = [f for f in others if not {"expected", "got"} & set(signature(f).parameters)]
    return [*shipped(kata.name), *foreign]


def answering(function, order):
    def answer(payload):
        packer = Packer()
        with suppress(Exception):
            for arguments in Arguments(payload).calls:
                packer.add(function(*(arguments[place] for place in order)))
            return Reply(*packer.packed())
        return Reply()

    return answer


def giveaways(sheet, functions):
    """Those that pass the exercise's witness. One drawn case is enough to clear most."""
    witness, count = sheet.witness, len(sheet.spec.parameters)
    batches = Batch(witness, sheet.suite.cases[witness.name][-1:]), sheet.suite.batch(witness)
    orders = list(permutations(range(count))) if count < 6 else [range(count)]
    for function in (f for f in functions if takes(f, count)):
        attempts = (Attempt(sheet, answering(function, order)) for order in orders)
        with surroundings(0):
            passes = any(not any(map(attempt.run, batches)) for attempt in attempts)
        if passes:
            code = function.__code__
            yield f"{Path(code.co_filename).name}:{code.co_firstlineno} {code.co_name}"


@pytest.mark.parametrize("kata", COURSE.katas, ids=lambda kata: kata.name)
def test_no_shipped_function_passes_as_an_answer(kata):
    suite, functions = Suite(kata, seed=0), suspects(kata)
    solutions, found = run_course_file(kata, kata.solution), {}
    for name, sheet in suite.sheets.items():
        suite.batch(sheet.witness)
        assert list(giveaways(sheet, [solutions[name]])), "the search would miss a real answer"
        found[name] = sorted(set(giveaways(sheet, functions)))
    assert {name: places for name, places in found.items() if places} == {}
