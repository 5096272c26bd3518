"""Fills in the files under `templates/`, and writes a set of files without overwriting any."""

from pathlib import Path
from typing import Any

import jinja2

from grader.errors import UserError
from grader.files import write
from grader.public import Files

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.authoring"),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
)


def render(templates: dict[str, str], **values: Any) -> Files:
    """From file name to template name, to file name to content."""
    return {
        name: TEMPLATES.get_template(template).render(values).encode()
        for name, template in templates.items()
    }


def write_new(files: Files, folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file, not a folder.")
    if taken := [name for name in files if (folder / name).exists()]:
        raise UserError(f"{folder / taken[0]} exists already, so nothing was written.")
    for name, content in files.items():
        write(folder / name, content)


def require_empty(folder: Path) -> None:
    """A fresh clone of an empty repository counts as empty."""
    if any(path.name != ".git" for path in folder.glob("*")):
        raise UserError(f"{folder} is not empty, so nothing was written. Name a new folder.")
