"""Synthetic downloads, named as each platform names them."""

import io
import itertools
import json
import re
import tarfile
import zipfile
from pathlib import Path

LAYOUTS = ["plain", "Canvas", "Moodle", "Blackboard", "Brightspace", "git classroom"]


def zip_bytes(files: dict[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tar_bytes(files, mode="w:gz"):
    """A file whose content is None is a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.mtime, info.size = 1_800_000_000, len(data or b"")
            if data is None:
                info.type, info.linkname = tarfile.SYMTYPE, "k.py"
            tar.addfile(info, io.BytesIO(data or b""))
    return buffer.getvalue()


def write_tree(files: dict[str, str | bytes], destination: Path, *, zipped: bool = False) -> Path:
    """The folder `destination`, or a zip of that name with `.zip` added if it is missing."""
    if zipped:
        destination = destination.with_name(destination.name.removesuffix(".zip") + ".zip")
        files, folder = {destination.name: zip_bytes(files)}, destination.parent
    else:
        folder = destination
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return destination


def pack(
    layout: str, students: dict[str, dict[str, str | bytes]], destination: Path, *, zipped: bool
) -> Path:
    """Where the layout has times, all work was handed in on 20 September 2026 at 13:05."""
    entries: dict[str, str | bytes] = {}
    attachment = itertools.count(7_000_001)
    for id, files in students.items():
        if layout in ("Canvas", "Blackboard") and any("/" in name for name in files):
            files = {"work.zip": zip_bytes(files)}  # these platforms take no folders
        attempt = f"Kata_2_{id}_attempt_2026-09-20-13-05-00"
        for name, content in files.items():
            prefix = {
                "plain": f"{id}/",
                "Canvas": f"student{id}_{id}_{next(attachment)}_",
                "Moodle": f"Student {id}_{id}_assignsubmission_file/",
                "Blackboard": f"{attempt}_",
                "Brightspace": f"{id}-4711 - Student {id} - Sep 20, 2026 105 PM/",
                "git classroom": f"{id}/",
            }[layout]
            entries[prefix + name] = content
        if layout == "Blackboard":
            entries[f"{attempt}.txt"] = f"Name: Student {id} ({id})\nAssignment: Kata_2\n"
        if layout == "git classroom":
            entries[f"{id}/.git/HEAD"] = "ref: refs/heads/main\n"
            entries["scores.csv"] = "username,score\n"
        if layout == "Brightspace":
            entries["index.html"] = "<html></html>"
    return write_tree(entries, destination, zipped=zipped)


def as_notebook(source: str) -> str:
    """A cell for each block that starts at the margin after a blank line. It need not parse."""
    blocks: list[str] = []
    for block in re.split(r"(?<=\n\n)(?=\S)", source):
        if blocks and blocks[-1].count('"""') % 2:
            blocks[-1] += block
        else:
            blocks.append(block)
    cells = [
        {
            "cell_type": "code",
            "id": f"cell-{number}",
            "metadata": {},
            "execution_count": None,
            "outputs": [],
            "source": block.rstrip("\n").splitlines(keepends=True),
        }
        for number, block in enumerate(blocks, 1)
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})
