"""Reads and deletes a student's globals, with the error that Python gives for a missing name."""

from collections.abc import MutableMapping
from typing import Any


def get_name(scope: MutableMapping[str, Any], name: str) -> Any:
    try:
        return scope[name]
    except KeyError:
        raise NameError(f"name {name!r} is not defined", name=name) from None


def delete_name(scope: MutableMapping[str, Any], name: str) -> None:
    get_name(scope, name)
    del scope[name]
