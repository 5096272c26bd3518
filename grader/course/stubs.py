"""Makes a kata's stub from its solution."""

import re

from grader.course.model import ExerciseSpec, Kata
from grader.errors import UserError
from grader.files import write

REGION = re.compile(r"^( *)# BEGIN SOLUTION *\n(.*?)^ *# END SOLUTION *$", re.M | re.S)


def make_stub(kata: Kata) -> str:
    solution = kata.solution.read_text("utf-8-sig")
    text, regions = REGION.subn(_blank, solution)
    if len(re.findall(r"# *(?:BEGIN|END) +SOLUTION", solution, re.I)) != 2 * regions:
        raise UserError(f"{kata.solution} has a SOLUTION marker that is misspelt or unpaired.")
    for name, spec in kata.exercises.items():
        header = rf"^(?:@.*\n)*def {name}\("
        text = re.sub(header, rf"# {_worth(spec)}\n\g<0>", text, count=1, flags=re.M)
    return text


def write_stubs(kata: Kata) -> str:
    """Work that someone has begun in the stub is left as it is."""
    stub = make_stub(kata)
    known = [stub, *([kata.clean_stub.read_text("utf-8")] if kata.clean_stub.exists() else [])]
    write(kata.clean_stub, stub)
    if kata.stub.exists() and kata.stub.read_text("utf-8") not in known:
        return f"Kept the edits in {kata.stub}; `grader reset {kata.name}` moves them to a backup."
    write(kata.stub, stub)
    return f"Wrote {kata.stub}"


def _blank(region: re.Match[str]) -> str:
    indent, body = region.groups()
    returns = re.search(rf"^{indent}return\b", body, re.M)
    return f"{indent}return ???" if returns else f"{indent}???"


def _worth(spec: ExerciseSpec) -> str:
    hidden = f", {spec.hidden_points} of them from your instructor's own checks"
    return f"{spec.points} points{hidden if spec.hidden_points else ''}"
