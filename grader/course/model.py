"""What a course's folders say: its katas, their exercises and the points."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from grader.course.definitions import Kind, definitions, imported, parse
from grader.course.limits import Limits
from grader.errors import UserError
from grader.files import files_in
from grader.records import ExerciseResult, Exercises

T = TypeVar("T")
KATA_FOLDER = re.compile(r"\d+_([a-zA-Z]\w*)")
PICTURE = re.compile(r"(!\[[^\]]*\]\()([^)\s]+)")
"""In Markdown: the `![words](` of a picture, and its address."""
Points = Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0, le=1e9)]


def total(points: Iterable[float]) -> int | float:
    """A sum of points as a person would write it: 0.1 + 0.2 is 0.3, and 0.5 + 0.5 is 1."""
    rounded = round(sum(points), 9)
    return int(rounded) if rounded == int(rounded) else rounded


class ExerciseSpec(Struct, forbid_unknown_fields=True):
    points: Points
    hints: list[str] = []
    extreme_hints: list[str] = []
    """Given in the place of `hints` once only an extreme case is left to mend."""
    also_called: list[str] = []
    unchanged_points: Points | None = None
    """For leaving the arguments unchanged. By default 1 of a function's 4 points or more."""
    hidden_points: Points = 0
    banned: list[str] = []
    """Builtins and methods that the answer may not use, with those that the whole kata bans."""
    manual: bool = False
    """Whether a person marks it. It then has no checks."""

    # The rest is filled in when the course is loaded.
    name: str = ""
    kata: str = ""
    kind: Kind = Kind.FUNCTION
    parameters: list[str] = []

    @property
    def names(self) -> list[str]:
        return [self.name, *self.also_called]

    def hints_for(self, result: ExerciseResult) -> list[str]:
        """The hints that suit an answer, given how its checks went."""
        gates_pass = all(check.passed for check in result.checks if not check.points)
        extreme_fails = any(check.extreme and check.passed is False for check in result.checks)
        return (self.extreme_hints if gates_pass and extreme_fails else []) or self.hints

    @property
    def global_name(self) -> str:
        """The name that the student's file defines for it: `Model` for `Model.fit`."""
        return self.name.partition(".")[0] if self.kind is Kind.METHOD else self.name


class Kata(Struct, forbid_unknown_fields=True):
    title: str
    exercises: dict[str, ExerciseSpec]
    folder: Path
    solutions: Path | None
    parameters: dict[str, list[str]] = {}
    banned: list[str] = []
    allowed_imports: list[str] = []
    """Besides those that the course allows."""
    notebook: str = ""
    """The name of the kata's file, if that is a notebook."""
    uses: list["Kata"] = []
    """The earlier katas that its solution imports, directly or through another, in course order."""

    @property
    def name(self) -> str:
        return self.folder.name.partition("_")[2]

    def max_score(self, spec: ExerciseSpec) -> int | float:
        """The points to be had here. A kit lacks the instructor's own checks."""
        return total([spec.points, 0 if self.solutions else -spec.hidden_points])

    @property
    def points(self) -> int | float:
        return total(map(self.max_score, self.exercises.values()))

    @property
    def stub(self) -> Path:
        """The file that the student edits."""
        return self.folder / (self.notebook or f"{self.name}.py")

    @property
    def settings(self) -> Path:
        return self.folder / "kata.toml"

    @property
    def lesson(self) -> Path:
        return self.folder / "README.md"

    @property
    def clean_stub(self) -> Path:
        return self.folder / f"{self.name}.stub"

    @property
    def solution(self) -> Path:
        if self.solutions is None:
            raise UserError(f"This needs the solution to {self.name}, and the course has none.")
        return self.solutions / self.stub.name

    @property
    def recording(self) -> Path:
        """The solution's results on the kit's cases, which `grader stubs` writes."""
        return self.folder / f"recorded_{self.name}.bin"

    def support(self, role: str) -> Path:
        """The kata's `test`, `mistakes`, `plot`, `live` or `lesson` module."""
        return self.folder / f"{role}_{self.name}.py"

    def given_files(self) -> dict[str, bytes]:
        """What an answer may import or read, by its path within the kata's folder."""
        lesson = self.lesson.read_text("utf-8-sig") if self.lesson.exists() else ""
        own = {self.settings.name, self.lesson.name, self.stub.name, "conftest.py"}
        own |= {address for _, address in PICTURE.findall(lesson)}
        own |= {f"{self.name}{suffix}" for suffix in (".py", ".ipynb", ".stub")}
        own |= {self.support(role).name for role in ("plot", "live", "lesson")}
        tests = "" if self.notebook else r"test_\w*\.py|"  # A notebook's tests are its cells.
        checks = re.compile(rf"{tests}(mistakes|recorded)_{self.name}\.[\w.]+")

        def is_given(path: Path) -> bool:
            name = path.relative_to(self.folder).as_posix()
            return not (name in own or name.startswith("pictures/") or checks.fullmatch(name))

        return files_in(self.folder, is_given)


def exercises_by_key(katas: Iterable[Kata]) -> dict[str, ExerciseSpec]:
    """The exercises of katas that are graded together, under their keys in the record.

    A key is the exercise's name or, if another of these katas has that name too, `kata/name`.
    """
    specs = [spec for kata in katas for spec in kata.exercises.values()]
    count = Counter(spec.name for spec in specs)
    return {s.name if count[s.name] == 1 else f"{s.kata}/{s.name}": s for s in specs}


def results_by_key(katas: Iterable[Kata], by_kata: dict[str, Exercises]) -> Exercises:
    """Several katas' results as one, under the keys that the record uses."""
    return {key: by_kata[spec.kata][spec.name] for key, spec in exercises_by_key(katas).items()}


class Course(Struct, forbid_unknown_fields=True):
    title: str
    root: Path
    katas: list[Kata]
    allowed_imports: list[str] = []
    limits: Limits = Limits()

    @property
    def exercises(self) -> dict[str, ExerciseSpec]:
        return exercises_by_key(self.katas)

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
    katas: list[Kata] = []
    for folder in folders:
        katas.append(_load_kata(folder, root / "solutions" / folder.name, katas))
    return read_toml(root / "exercises" / "course.toml", Course, root=root, katas=katas)


def _load_kata(folder: Path, solutions: Path, earlier: list[Kata]) -> Kata:
    if not KATA_FOLDER.fullmatch(folder.name):
        raise UserError(f"A kata's folder is named like 01_name, unlike {folder}.")
    found = solutions if solutions.is_dir() else None
    kata = read_toml(folder / "kata.toml", Kata, folder=folder, solutions=found)
    if any(other.name == kata.name for other in earlier):
        raise UserError(f"Two katas are called {kata.name}. Rename {folder}.")
    for name, spec in kata.exercises.items():
        spec.name, spec.kata, spec.kind = name, kata.name, Kind.QUESTION
        spec.banned = [*kata.banned, *spec.banned]
        if spec.hidden_points > spec.points:
            raise UserError(f"{kata.settings}: {name} has more hidden_points than points.")
    if not kata.notebook:
        _read_source(kata, earlier)
    return kata


def _read_source(kata: Kata, earlier: list[Kata]) -> None:
    """Fill in what the solution says of each exercise. In a kit, the stub says it."""
    source = kata.solution if kata.solutions else kata.clean_stub
    try:
        module = parse(source.read_text("utf-8-sig"), str(source))
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"Cannot read {source}: {error}") from error
    defined = definitions(module)
    for name, spec in kata.exercises.items():
        if name in defined:
            spec.kind, spec.parameters = defined[name].kind, defined[name].parameters
        elif not spec.manual:
            raise UserError(f"{kata.settings} lists {name}, which is not in {source}.")
    needed = imported(module)
    needed |= {used.name for other in earlier if other.name in needed for used in other.uses}
    kata.uses = [other for other in earlier if other.name in needed]


def read_toml(path: Path, kind: type[T], **known: Any) -> T:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
        if kind is Kata:
            _name_the_faulty_exercise(content.get("exercises"))
        return msgspec.convert(content | known, kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise UserError(f"{path}: {error}") from error


def _name_the_faulty_exercise(exercises: Any) -> None:
    """msgspec would say `$.exercises[...]`, without the name."""
    for name, table in exercises.items() if isinstance(exercises, dict) else ():
        for key, value in table.items() if isinstance(table, dict) else ():
            if isinstance(value, dict):
                raise ValueError(f'a method\'s name needs quotes: [exercises."{name}.{key}"]')
        try:
            msgspec.convert(table, ExerciseSpec)
        except msgspec.ValidationError as error:
            raise ValueError(f"in [exercises.{name}]: {error}") from error
