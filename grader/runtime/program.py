"""An answer, cut down to the statements that one exercise needs."""

from msgspec import Struct

from grader.records import Location

# Too slow to import anew for each student, or in need of files that a worker cannot open.
ALSO_PRELOADED = ["numpy.random", "sqlite3"]


class Piece(Struct, frozen=True):
    """One top-level statement."""

    start: Location
    text: str
    binds: tuple[str, ...]
    blank: bool = False


class StandIn(Struct):
    """A solution that takes the place of an earlier exercise, under the student's signature."""

    exercise: str
    parameters: list[str]
    order: list[int]
    program: "Program | None" = None


class Program(Struct):
    file: str
    function: str
    order: list[int]
    """For each of the student's parameters, which of the exercise's arguments it takes."""
    modules: dict[str, list[Piece]]
    links: dict[str, str]
    """The student's own modules: import name to file, or to "" for a bare folder."""
    allowed_imports: list[str]
    optional_imports: list[str]
    """Imported under a `try`, so refused with the ImportError that the code expects."""
    data: dict[str, bytes] = {}
    stand_ins: dict[str, StandIn] = {}
    meddles: bool = False
    """Whether it may leave a library changed, as by `np.exp = f` or `sys.setrecursionlimit(9)`."""

    def pieces(self) -> list[Piece]:
        return [piece for module in self.modules.values() for piece in module]

    def solutions(self) -> set[Piece]:
        """The instructor's statements that it holds, which only a second try does."""
        return {piece for s in self.stand_ins.values() if s.program for piece in s.program.pieces()}

    def libraries(self) -> set[str]:
        """Those that it seems to use, which are best imported before a worker is forked."""
        text = "".join(piece.text for piece in [*self.pieces(), *self.solutions()])
        text = text.replace("np.linalg", "")  # It is no sign of `scipy.linalg`.
        packages = [name.partition(".")[0] for name in self.allowed_imports]
        names = [*self.allowed_imports, *packages, *ALSO_PRELOADED]
        return {name for name in names if all(part in text for part in name.split("."))}
