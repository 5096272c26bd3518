"""Starts a new kata, and the course around it if there is none."""

import re
import sys
from pathlib import Path

from grader.authoring.generated import write_generated
from grader.authoring.rendering import render, write_new
from grader.course.model import Kata, is_course, load_course
from grader.errors import UserError


def scaffold(name: str, root: Path) -> Kata:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name.startswith(("test_", "conftest")):
        raise UserError(f"{name!r} cannot name a kata: use a-z, 0-9 and _, and not test_ first.")
    if name in sys.stdlib_module_names or name in ("numpy", "pandas", "grader", "hypothesis"):
        raise UserError(f"{name!r} cannot name a kata: its file would hide the library {name}.")
    katas = load_course(root).katas if is_course(root) else []
    if any(kata.name == name for kata in katas):
        raise UserError(f"The course has a kata called {name} already.")
    last = max((int(kata.folder.name.partition("_")[0]) for kata in katas), default=0)
    folder = f"{last + 1:02}_{name}"
    templates = {
        f"exercises/{folder}/kata.toml": "new/kata.toml",
        f"exercises/{folder}/README.md": "new/README.md",
        f"exercises/{folder}/test_{name}.py": "new/test.py.txt",
        f"solutions/{folder}/{name}.py": "new/solution.py.txt",
        f"solutions/{folder}/answers/answers.toml": "new/answers.toml",
    }
    if not is_course(root):
        templates["exercises/course.toml"] = "new/course.toml"
        templates["exercises/conftest.py"] = "new/conftest.py.txt"
    write_new(render(templates, name=name), root)
    kata = load_course(root).kata(name)
    write_generated(kata)
    return kata
