"""One plain test of a kata, as something that any answer can be put through."""

import copy
import inspect
import unittest
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from types import AsyncGeneratorType, CoroutineType, GeneratorType, ModuleType
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.checks.consulting import Consultation
from grader.checks.live import Answerer
from grader.checks.plain.environment import given_modules
from grader.checks.plain.files import FILE_HOOKS, Case, Declaration, TestFile
from grader.checks.plain.fixtures import FixtureValues
from grader.checks.plain.precedent import Precedent
from grader.checks.plain.properties import Property, noting_arguments
from grader.checks.plain.running import (
    MAY_USE_FILES,
    MAY_USE_RANDOM,
    Conditions,
    Outcome,
    run_test,
)
from grader.checks.plain.session import Remote, Session, current, path_in_answer, resolve
from grader.checks.reference import Reference
from grader.course.limits import Limits
from grader.runtime.replies import Accident, Reply
from grader.runtime.steps import Stepper

SECONDS_TO_SHRINK = 1


class PlainTest:
    def __init__(
        self,
        file: TestFile,
        declared: Declaration,
        limits: Limits,
        seed: int,
        cases: dict[str, list[Any]],
        reference: Reference | None,
    ) -> None:
        """`cases` is where the class's drawn cases are kept. A kit has no `reference`."""
        self._file, self._declared, self._limits = file, declared, limits
        self._seed, self._cases, self._reference = seed, cases, reference
        self._key = f"{declared.name} under @given"
        self._title, words = declared.title, " ".join(declared.words)
        self._uses_files = bool(MAY_USE_FILES.search(words))
        self._uses_random = bool(MAY_USE_RANDOM.search(words))
        is_property = hasattr(declared.function, "hypothesis")
        self._property = Property(declared.function, seed) if is_property else None

    def prepare(self) -> None:
        """Draw its cases now, unless they were stored."""
        if self._property and self._key not in self._cases:
            self._cases[self._key] = self._property.draw()

    def run(self, ask: Answerer) -> Outcome:
        self.prepare()
        outcome = self._run(ask, self._precedent)
        if outcome.overwritten and not outcome.failure:  # It must pass on the given files too.
            return self._run(ask, self._precedent, protected_files=outcome.overwritten)
        if self._property and not self._reference and _can_shrink(outcome):
            smallest = self._run(ask, self._precedent, shrink=True)
            return smallest if _can_shrink(smallest) else outcome
        return outcome

    @cached_property
    def _precedent(self) -> Precedent:
        if self._reference is None:
            return Precedent()
        with self._reference.running() as module:
            ask = partial(_ask_here, Stepper(vars(module)))
            return self._run(ask, None).precedent

    @cached_property
    def _given_files(self) -> dict[str, bytes]:
        return self._file.kata.given_files()

    def _run(
        self,
        ask: Answerer,
        precedent: Precedent | None,
        shrink: bool = False,
        protected_files: Collection[str] = (),
    ) -> Outcome:
        """With `shrink`, Hypothesis draws the cases afresh, to find the smallest that fails."""
        limits = replace(self._limits, seconds=SECONDS_TO_SHRINK) if shrink else self._limits
        files = self._given_files
        session = Session(ask, list(files) if self._uses_files else [], set(given_modules(files)))
        session.files.kata_folder, session.files.protected = self._file.kata.folder, protected_files
        conditions = Conditions(self._title, limits, self._seed, precedent, self._uses_random)
        with ExitStack() as stack:
            stack.callback(session.undo_changes)
            if self._uses_files:
                conditions.folder = stack.enter_context(session.files.opened(files))
            return run_test(session, partial(self._all_cases, shrink), conditions)

    def _all_cases(self, shrink: bool) -> None:
        for mark in self._declared.marks:
            if mark.name in ("skip", "xfail") or (mark.name == "skipif" and any(mark.args)):
                raise AssertionError(f"The test is marked {mark.name}, so it earns nothing.")
        with Consultation(self._reference or []).open(), self._live_globals():
            for case in self._declared.cases:
                with ExitStack() as stack:
                    self._one_case(case, stack, shrink)

    def _one_case(self, case: Case, stack: ExitStack, shrink: bool) -> None:
        declared = self._declared
        values = {name: self._live(value) for name, value in case.values.items()}
        params = {name: self._live(value) for name, value in case.params.items()}
        module = self._file.module
        for before, after in FILE_HOOKS.items():
            subject = declared.function if before == "setup_function" else module
            _call_hook(module, before, subject)
            stack.callback(_call_hook, module, after, subject)
        if declared.owner:
            values["cls"] = declared.owner
            values["self"] = _instance(declared.owner, declared.function, stack)
        fixtures = FixtureValues(declared.fixtures, values, params, self._file.kata.name, stack)
        for name in declared.always_used:
            fixtures.get(name)
        with noting_arguments(lambda: case.values | case.params):
            arguments = fixtures.arguments(declared.function)
            if self._property is None:
                _refuse_returned(declared.function(**arguments))
            elif self._cases[self._key] and not shrink:
                self._property.replay(self._cases[self._key], arguments)
            else:
                self._property.explore(arguments, shrink)

    @contextmanager
    def _live_globals(self) -> Iterator[None]:
        """Meanwhile the student's names are real, and the file's own data is a fresh copy."""
        scope, environment = self._file.globals, self._file.environment
        before = dict(scope)
        theirs = {
            name: scope.pop(name)
            for name, value in before.items()
            if type(value) is Remote or self._file.students_name(value)
        }

        def lookup(name: str) -> Any:
            scope[name] = self._live(theirs[name])
            return scope[name]

        for name in theirs.keys() & environment.keys() & self._declared.words:  # as with `sum`
            lookup(name)
        own = {name: scope[name] for name in self._declared.words & scope.keys() - theirs.keys()}
        scope.update({name: self._live(value) for name, value in own.items()})
        environment.lookup = lookup
        try:
            yield
        finally:
            scope.clear()
            scope.update(before)

    def _live(self, value: Any) -> Any:
        """What the student's name stands for now, or else a copy that no other answer will meet."""
        name = self._file.students_name(value)
        if name is None or len(path_in_answer(value) or []) > 1:
            return resolve(value) if type(value) is Remote else _copy(value)
        session = current()
        try:
            return session.request("get", name, place=name)
        except NameError as error:  # No `pytest.raises` may take this for the answer's own.
            session.stop(
                session.accident_behind(error) or Accident("raised", f"NameError: {error}")
            )


def _can_shrink(outcome: Outcome) -> bool:
    """Whether it failed, other than by running out of time or the like."""
    return bool(outcome.failure) and (not outcome.accident or outcome.accident.kind == "raised")


def _refuse_returned(value: Any) -> None:
    """These would pass whatever the answer did."""
    if type(value) is CoroutineType:
        value.close()  # Python would warn that it was never awaited.
    if type(value) in (CoroutineType, GeneratorType, AsyncGeneratorType):
        raise AssertionError("A test that is async, or that yields, is never run.")
    if value is False or value is np.False_:
        raise AssertionError("The test returned False.")


def _copy(value: Any) -> Any:
    is_tool = type(value).__module__.startswith(("hypothesis", "grader"))
    if not (callable(value) or is_tool or isinstance(value, ModuleType)):
        with suppress(Exception):  # as for an open file
            return copy.deepcopy(value)
    return value


def _instance(owner: Any, method: Any, stack: ExitStack) -> Any:
    """Of a test class, set up as unittest or pytest would. `stack` tears it down."""
    if issubclass(owner, unittest.TestCase):
        case = owner(method.__name__)
        owner.setUpClass()
        stack.callback(owner.tearDownClass)
        stack.callback(case.doCleanups)
        case.setUp()
        stack.callback(case.tearDown)
        return case
    instance = owner()
    _call_hook(instance, "setup_class", owner)
    _call_hook(instance, "setup_method", method)
    stack.callback(_call_hook, instance, "teardown_method", method)
    return instance


def _call_hook(instance: Any, name: str, argument: Any) -> None:
    """A class or a file need not have the hook, and the hook need not take the argument."""
    if hook := getattr(instance, name, None):
        hook(argument) if inspect.signature(hook).parameters else hook()


def _ask_here(stepper: Stepper, request: bytes) -> Reply:
    """For the solution, which is trusted."""
    reply = Reply()
    try:
        stepper.take(request, reply)
    except (Exception, SystemExit) as error:
        reply.accident = Accident("raised", f"{type(error).__name__}: {error}")
    return reply
