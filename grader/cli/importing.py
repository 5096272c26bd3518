"""`grader import`."""

from pathlib import Path

from grader.authoring.importing.beside import Beside, files_beside, libraries_of
from grader.authoring.importing.examining import examine
from grader.authoring.importing.placing import name_for, place, set_limit
from grader.checks.plain.environment import given_modules
from grader.course.limits import MB
from grader.course.model import Kata, is_course, load_course
from grader.errors import UserError
from grader.files import files_in
from grader.intake.names import briefly
from grader.notebooks.masters import read_master
from grader.reports.text import say
from grader.sandbox.sandboxes import can_confine

MOST_LISTED = 12


def import_notebook(notebook: Path, course: Path, kata: str | None) -> int:
    """Exits 1 if the kata was written and cannot be graded yet."""
    if not notebook.is_file():
        raise UserError(f"There is no notebook at {notebook}.")
    notebook, root, data = notebook.resolve(), course.resolve(), notebook.read_bytes()
    master = read_master(notebook.name, data).master
    own = _kata_whose_source_is(notebook, root, kata)
    if own:  # It was edited where it lies in the course, so its files are in place.
        beside, given, private = None, own.given_files(), files_in(notebook.parent)
    else:
        beside = files_beside(notebook, master, root)
        given, private = beside.given, beside.private
    files, libraries = given | private, libraries_of(master, given, private)
    name = own.name if own else name_for(notebook, kata, {*given_modules(files), *libraries})
    notes = place(root, name, data, master, beside, libraries)
    room = 2 * sum(map(len, files.values())) // MB
    if room > load_course(root).limits.scratch_mb:
        set_limit(root, "scratch_mb", room)
        notes.append(f"Its files are large, so course.toml now allows {room} MB of them.")
    loaded = load_course(root)
    made = loaded.kata(name)
    findings = examine(loaded, made, confined=can_confine(), record=True)
    if findings.seconds > loaded.limits.seconds:
        set_limit(root, "seconds", findings.seconds)
        notes.append(f"The solution is slow, so course.toml now allows {findings.seconds:g} s.")
    what = f"{notebook.name} ({master.tool})"
    say(f"Imported {what} as {name}: {_contents(made)}; {findings.summary}.")
    remarks = [f"cell {remark.cell}: {remark.text}" for remark in master.remarks]
    lines = [*_about_files(beside, made), *remarks, *notes, *findings.advice, *findings.problems]
    for line in lines:
        say("  " + line.replace("\n", "\n    "))
    if findings.problems:
        say("Mend that before you hand it out, and run this command again.")
        return 1
    say(f"Next: grader handout KIT --course {course} --kata {name}")
    return 0


def _kata_whose_source_is(notebook: Path, root: Path, name: str | None) -> Kata | None:
    for kata in load_course(root).katas if is_course(root) else []:
        if kata.solutions and kata.solution == notebook and name in (None, kata.name):
            return kata
    return None


def _contents(kata: Kata) -> str:
    by_hand = sum(spec.manual for spec in kata.exercises.values())
    marked = f", {by_hand} to be marked by hand" if by_hand else ""
    count = "1 exercise" if len(kata.exercises) == 1 else f"{len(kata.exercises)} exercises"
    return f"{count} worth {kata.points:g} points{marked}"


def _about_files(beside: Beside | None, kata: Kata) -> list[str]:
    if beside is None:
        return []
    usable = kata.given_files()
    kinds = {
        "Given to students": [name for name in beside.given if name in usable],
        "Not usable by answers, since a kata's own files are named so": [
            name for name in beside.given if name not in usable and name.endswith(".py")
        ],
        "Kept for hidden tests": list(beside.private),
        "Left behind, since the notebook does not name them": beside.left,
        "Listed in the notebook, and not found beside it": beside.absent,
    }
    return [f"{kind}: {briefly(names, MOST_LISTED)}" for kind, names in kinds.items() if names]
