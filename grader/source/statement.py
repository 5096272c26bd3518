"""One top-level statement, which may not parse."""

import ast
import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from grader.records import Location
from grader.runtime.program import Piece
from grader.source.names import Names

HEADER = re.compile(r"^[ \t]*(?:def|class) +(\w+) *(?:\(([^)]*))?", re.M)
TARGETS = re.compile(r"\A([\w, ]++)(?::[^=\n]*)?=|^[ \t]*(?:from [\w.]+ )?import (.*)", re.M)


class Progress(IntEnum):
    BLANK = 0
    BROKEN = 1
    HOLLOW = 2  # nothing but `pass`, `...` or a `raise`
    FINISHED = 3


@dataclass(eq=False)
class Statement:
    start: Location
    text: str
    node: ast.stmt | None
    """None if the statement does not parse."""
    blank: bool = False
    index: int = 0
    """Its place in its file."""

    def __post_init__(self) -> None:
        self.names = names = Names(self.node)
        self.is_import = isinstance(self.node, ast.Import | ast.ImportFrom)
        self.is_loop = isinstance(self.node, ast.For | ast.While)
        if self.is_loop:
            names.defines.clear()
        if names.mentions & {"eval", "exec", "globals", "locals", "vars"}:
            names.mentions |= (words := set(re.findall(r"\w+", self.text)))
            names.reads |= words if words & {"eval", "exec", "globals"} else set()
        if self.node is None and (header := HEADER.search(self.text)):
            names.binds = names.defines = {header[1]}
        elif self.node is None:
            names.binds = set(re.findall(r"\w+", str(TARGETS.findall(self.text))))
            names.defines = names.binds if "lambda" in self.text else set()

    @cached_property
    def piece(self) -> Piece:
        return Piece(self.start, self.text, tuple(sorted(self.names.binds)), self.blank)

    @cached_property
    def progress(self) -> Progress:
        if self.node is None:
            return Progress.BLANK if self.blank else Progress.BROKEN
        body = self.node.body if isinstance(self.node, ast.FunctionDef) else []
        is_hollow = body and all(is_remark(n) or isinstance(n, ast.Raise) for n in body)
        return Progress.HOLLOW if is_hollow else Progress.FINISHED

    @cached_property
    def parameters(self) -> list[str]:
        if self.node is None:
            header = HEADER.search(self.text)
            return re.findall(r"(?:^|,)\s*(\w+)", header[2] or "") if header else []
        function = getattr(self.node, "value", self.node)
        if isinstance(function, ast.FunctionDef | ast.Lambda):
            return [argument.arg for argument in function.args.posonlyargs + function.args.args]
        return []

    @cached_property
    def runs_later(self) -> bool:
        """Whether it holds a function, which reads its globals only when it is called."""
        return bool(self.names.defines or self.names.methods) or "lambda" in self.text

    def calls(self, name: str) -> bool:
        return bool(re.search(rf"(?<![\w.]){name} *\(", self.text))

    @property
    def is_endless(self) -> bool:
        loops = re.search(r"\bwhile[ (]+(True|1)[ )]*:", self.text)
        return bool(loops) and not re.search(r"\b(break|return|yield)\b", self.text)


def is_remark(node: object) -> bool:
    """A docstring, a `...` or a `pass`."""
    is_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_constant or isinstance(node, ast.Pass)
