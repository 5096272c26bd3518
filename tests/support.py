"""What the tests share: the course's own files, and the command as a user runs it."""

import json
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from grader.course.variants import with_answer

ROOT = Path(__file__).parents[1]
GRADER = [sys.executable, "-m", "grader"]
SOLUTION = (ROOT / "solutions/02_classifier/classifier.py").read_text("utf-8")
STUB = (ROOT / "exercises/02_classifier/classifier.stub").read_text("utf-8")


def solution_with(code):
    """The classifier's solution, with these definitions in the place of its own."""
    return with_answer(SOLUTION, textwrap.dedent(code)) + "\n"


def run(*command, **options):
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 300} | options
    return subprocess.run([str(part) for part in command], check=False, **options)


def grader(*arguments, **options):
    return run(*GRADER, *arguments, **options)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def students_in(out):
    return {s["id"]: s for s in json.loads((out / "results.json").read_bytes())["students"]}


def grade(folder, files, *options):
    """Grade a plain class made of `files`, and give each student's record by id."""
    write_files(folder / "class", files)
    done = grader("grade", folder / "class", "--out", folder / "out", *options)
    assert done.returncode == 0, done.stdout + done.stderr
    return students_in(folder / "out")


def lost(student):
    """The exercises that did not get full marks, each with its status."""
    assert student["status"] == "graded", student["notes"]
    return {n: e["status"] for n, e in student["exercises"].items() if e["status"] != "passed"}


def copy_course(folder, *katas, solutions=True):
    """The bundled course with only the named kata folders."""

    def others(_, names):
        return [n for n in names if n == "__pycache__" or (n[:2].isdigit() and n not in katas)]

    for side in ["exercises", *(["solutions"] if solutions else [])]:
        shutil.copytree(ROOT / side, folder / side, ignore=others)
    return folder
