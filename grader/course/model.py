"""What a course's folders say: its katas, their exercises and the points."""

import ast
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from grader.course.limits import Limits
from grader.errors import UserError

T = TypeVar("T")
KATA_FOLDER = re.compile(r"\d+_([a-zA-Z]\w*)")
Points = Annotated[int, Meta(ge=0)]


class ExerciseSpec(Struct, forbid_unknown_fields=True):
    points: Annotated[int, Meta(ge=4)]
    hints: list[str] = []
    also_called: list[str] = []
    unchanged_points: Points = 1
    hidden_points: Points = 0
    name: str = ""
    kata: str = ""
    parameters: list[str] = []

    @property
    def names(self) -> list[str]:
        return [self.name, *self.also_called]


class Kata(Struct, forbid_unknown_fields=True):
    title: str
    exercises: dict[str, ExerciseSpec]
    folder: Path
    solutions: Path | None
    parameters: dict[str, list[str]] = {}

    @property
    def name(self) -> str:
        return self.folder.name.partition("_")[2]

    def most(self, spec: ExerciseSpec) -> int:
        """The points to be had here. A kit lacks the instructor's own checks."""
        return spec.points - (0 if self.solutions else spec.hidden_points)

    @property
    def points(self) -> int:
        return sum(map(self.most, self.exercises.values()))

    @property
    def stub(self) -> Path:
        """The file that the student edits."""
        return self.folder / f"{self.name}.py"

    @property
    def clean_stub(self) -> Path:
        return self.folder / f"{self.name}.stub"

    @property
    def solution(self) -> Path:
        if self.solutions is None:
            raise UserError(f"This needs the solution to {self.name}, and the course has none.")
        return self.solutions / self.stub.name

    def support(self, role: str) -> Path:
        """The kata's `test`, `mistakes` or `plot` module."""
        return self.folder / f"{role}_{self.name}.py"


class Course(Struct, forbid_unknown_fields=True):
    title: str
    root: Path
    katas: list[Kata]
    allowed_imports: list[str] = []
    limits: Limits = Limits()

    @property
    def exercises(self) -> dict[str, ExerciseSpec]:
        return {name: spec for kata in self.katas for name, spec in kata.exercises.items()}

    def kata(self, name: str) -> Kata:
        for kata in self.katas:
            if name in (kata.name, kata.folder.name):
                return kata
        known = ", ".join(kata.name for kata in self.katas)
        raise UserError(f"There is no kata called {name!r}. The katas are: {known}.")

    def select(self, names: Iterable[str]) -> list[Kata]:
        """The named katas in course order, or all of them if none is named."""
        chosen = {self.kata(name).name for name in names}
        return [kata for kata in self.katas if kata.name in chosen or not chosen]


def is_course(root: Path) -> bool:
    return (root / "exercises" / "course.toml").is_file()


def load_course(root: Path) -> Course:
    if not is_course(root):
        raise UserError(f"{root} is not a course: it has no exercises/course.toml.")
    root = root.resolve()
    folders = sorted(path.parent for path in root.glob("exercises/*/kata.toml"))
    katas = [_load_kata(folder, root / "solutions" / folder.name) for folder in folders]
    names = [name for kata in katas for name in kata.exercises]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two katas have an exercise called {repeated[0]}: names must be unique.")
    return read_toml(root / "exercises" / "course.toml", Course, root=root, katas=katas)


def _load_kata(folder: Path, solutions: Path) -> Kata:
    if not KATA_FOLDER.fullmatch(folder.name):
        raise UserError(f"A kata's folder is named like 01_name, unlike {folder}.")
    found = solutions if solutions.is_dir() else None
    kata = read_toml(folder / "kata.toml", Kata, folder=folder, solutions=found)
    source = kata.solution if found else kata.clean_stub
    try:
        tree = ast.parse(source.read_bytes().replace(b"???", b"..."), source)
    except (OSError, SyntaxError) as error:
        raise UserError(f"Cannot read {source}: {error}") from error
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    for name, spec in kata.exercises.items():
        if name not in functions:
            raise UserError(f"{folder / 'kata.toml'} lists {name}, which is not in {source}.")
        spec.name, spec.kata = name, kata.name
        spec.parameters = [argument.arg for argument in functions[name].args.args]
    return kata


def read_toml(path: Path, kind: type[T], **known: Any) -> T:
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")) | known, kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise UserError(f"{path}: {error}") from error
