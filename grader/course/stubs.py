"""Makes a kata's stub from its solution."""

import ast
import re
from pathlib import Path

from grader.course.definitions import Kind, changes_to, definitions, parse, variables
from grader.course.model import ExerciseSpec, Kata
from grader.errors import UserError
from grader.files import write

REGION = re.compile(
    r"^([ \t]*)#+ *BEGIN SOLUTION[ \t]*\n(.*?)^[ \t]*#+ *END SOLUTION[ \t]*$", re.M | re.S
)
MARKER = re.compile(r"# *(?:BEGIN|END) +SOLUTION", re.I)
ONE_LINE_MARKER = re.compile(r"^[^#\n]*[^#\s][ \t]*# *SOLUTION\b", re.M)


def make_stub(kata: Kata) -> str:
    solution = kata.solution.read_text("utf-8-sig")
    if len(MARKER.findall(solution)) != 2 * len(REGION.findall(solution)):
        raise UserError(f"{kata.solution} has a SOLUTION marker that is misspelt or unpaired.")
    if found := ONE_LINE_MARKER.search(REGION.sub("", solution)):
        raise UserError(
            f"In {kata.solution}, students would get the line `{found[0].strip()}`. Put it "
            "between # BEGIN SOLUTION and # END SOLUTION."
        )
    answers = [v for v in variables(parse(solution)) if v.id in kata.exercises]
    return _with_points(kata, REGION.sub(lambda region: _blank(region, answers), solution))


def write_stubs(kata: Kata) -> str:
    stub = make_stub(kata)
    require_blanks(kata)
    return place_stub(stub, kata.stub) or f"Wrote {kata.stub}"


def place_stub(text: str, path: Path) -> str | None:
    """Write a stub and its clean copy. Work begun at `path` is kept, and a sentence says so."""
    clean = path.with_suffix(".stub")
    untouched = [text, clean.read_text("utf-8")] if clean.exists() else [text]
    write(clean, text)
    if path.exists() and path.read_text("utf-8", errors="replace") not in untouched:
        return f"Kept the edits in {path}; `grader reset {path.stem}` moves them to a backup."
    write(path, text)
    return None


def require_blanks(kata: Kata) -> None:
    """An exercise with no markers of its own would reach students already solved."""
    solution = kata.solution.read_text("utf-8-sig")
    module = parse(solution)
    blank = {line for region in regions(solution) for line in region}
    defined = definitions(module)
    for name, spec in kata.exercises.items():
        if spec.manual:
            continue
        node = defined[name].node
        if spec.kind is Kind.VARIABLE:
            lines = [place.lineno for place in changes_to(name, module)]
        else:
            lines = list(range(node.lineno, (node.end_lineno or 0) + 1))
        if blank.isdisjoint(lines):
            raise UserError(f"{name} in {kata.solution} needs its own BEGIN and END SOLUTION.")


def regions(solution: str) -> list[range]:
    """For each pair of markers, the numbers of the lines between them."""
    return [_lines_of(region) for region in REGION.finditer(solution)]


def _lines_of(region: re.Match[str]) -> range:
    first = region.string.count("\n", 0, region.start()) + 1
    return range(first, first + region[0].count("\n"))


def _blank(region: re.Match[str], answers: list[ast.Name]) -> str:
    """What stands for a region. `answers` are the places that set a variable asked for."""
    indent, body = region.groups()
    lines = _lines_of(region)
    if names := dict.fromkeys(answer.id for answer in answers if answer.lineno in lines):
        return "\n".join(f"{indent}{name} = ???" for name in names)
    returns = re.search(rf"^{indent}return\b", body, re.M)
    return f"{indent}return ???" if returns else f"{indent}???"


def _with_points(kata: Kata, stub: str) -> str:
    """The stub with a comment above each exercise that says what it is worth."""
    try:
        defined = definitions(parse(stub))
    except SyntaxError as error:
        raise UserError(
            f"The stub made from {kata.solution} is not valid Python ({error}). Put each pair of "
            "SOLUTION markers around whole statements, indented as they are."
        ) from error
    lines = stub.split("\n")
    for name, spec in reversed(kata.exercises.items()):
        if name in defined:
            index = defined[name].first_line - 1
            indent = lines[index][: defined[name].node.col_offset]
            lines[index] = f"{indent}# {_worth(spec)}\n{lines[index]}"
        elif not spec.manual:
            raise UserError(
                f"In {kata.solution}, the SOLUTION markers go inside {name}, so that the stub "
                "keeps its first line."
            )
    return "\n".join(lines)


def _worth(spec: ExerciseSpec) -> str:
    points = "1 point" if spec.points == 1 else f"{spec.points:g} points"
    hidden = f", {spec.hidden_points:g} of them from your instructor's own checks"
    return points + (hidden if spec.hidden_points else "")
