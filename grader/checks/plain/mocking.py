"""`unittest.mock` for a test: the mocks are made, and the patches applied, in the worker.

A mock's assertions are made in the judge, by `comparing`.
"""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.checks.plain.session import Remote, current


def _worker_module(name: str) -> Any:
    """A handle to a library as the student's process has it."""
    return current().request("import_any", name, ("__name__",), place=name)


class Patch:
    """A patch that is applied in the worker, while the function that it decorates stays here."""

    def __init__(self, student_module: str, kind: str, /, *args: Any, **kwargs: Any) -> None:
        """`kind` is "object" for `patch.object`, and so on. It is empty for `patch` itself."""
        self._student_module, self._kind = student_module, kind
        self._args, self._kwargs = args, kwargs
        self._started: list[Any] = []

    def start(self) -> Any:
        patch, (target, *rest) = _worker_module("unittest.mock").patch, self._args
        module, *path = target.split(".") if type(target) is str else [""]
        if not self._kind and path and module in (self._student_module, "__main__"):
            owner = current().request("module", place="module")
            for name in path[:-1]:
                owner = getattr(owner, name)
            patcher = patch.object(owner, path[-1], *rest, **self._kwargs)
        else:
            make = getattr(patch, self._kind) if self._kind else patch
            patcher = make(*self._args, **self._kwargs)
        self._started.append(patcher)
        current().rebindings += 1
        return patcher.__enter__()

    def stop(self, *_error: Any) -> None:
        current().rebindings += 1
        self._started.pop().__exit__(None, None, None)

    __enter__, __exit__ = start, stop

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        replacement_at = {"": 1, "object": 2}.get(self._kind, -1)
        gives_mock = len(self._args) == replacement_at and "new" not in self._kwargs

        @wraps(function)
        def patched(*args: Any, **kwargs: Any) -> Any:
            with self as mock:
                return function(*args, *[mock] * gives_mock, **kwargs)

        signature = inspect.signature(function)
        parameters = list(signature.parameters.values())
        if gives_mock and parameters:  # so that it is not taken for a fixture
            del parameters[parameters[0].name == "self"]
        vars(patched)["__signature__"] = signature.replace(parameters=parameters)
        return patched


def mock_module(student_module: str) -> Any:
    def member(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name == "ANY":
            return import_module("unittest.mock").ANY
        path = f"unittest.mock.{name}"
        return Remote(path, lambda: getattr(_worker_module("unittest.mock"), name))

    patch = partial(Patch, student_module, "")
    vars(patch).update(
        {k: partial(Patch, student_module, k) for k in ("object", "dict", "multiple")}
    )
    module = ModuleType("mock")
    vars(module).update(patch=patch, __getattr__=member)
    return module
