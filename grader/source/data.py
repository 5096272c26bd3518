"""Chooses the files of a submission that go into the folder where its code runs.

Most code opens nothing, and a submission may hold a whole kit or thousands of pictures.
"""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.course.limits import MB
from grader.source.statement import Parsed

CODE = (".py", ".ipynb")
LISTS_FOLDERS = {"glob", "iterdir", "listdir", "rglob", "scandir", "walk"}
READS_FILES = re.compile(r"open|load|read|from(file|txt)|connect")
"""Found in the names of functions such as `read_csv` and `genfromtxt`."""
MOST_SPARE_FILES = 100
MOST_SPARE_BYTES = 2 * MB
"""Of files that the code does not name, but whose names it may work out."""


def data_for(code: list[Parsed], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files that the code may open. A name that ends in `/` is a folder."""
    strings = {string for statement in code for string in statement.strings}
    names = {name for statement in code for name in statement.reads + statement.attributes}
    kept = _named(files, strings, lists_folders=not LISTS_FOLDERS.isdisjoint(names))
    if any(map(READS_FILES.search, names)):
        kept |= _smallest({f: data for f, data in files.items() if f not in kept and is_data(f)})
    return kept


def _named(files: Mapping[str, bytes], strings: set[str], lists_folders: bool) -> dict[str, bytes]:
    """The files and folders whose name, stem or ending, as in `*.csv`, is in one of the strings."""
    words = {word for string in strings for word in re.split(r"[/\\*]", string.casefold())} - {""}
    kept = {}
    for file, data in files.items():
        path = PurePosixPath(file.casefold())
        endings = {path.name[start:] for start in range(len(path.name) - len(path.suffix) + 1)}
        in_named_folder = not words.isdisjoint(path.parent.parts)
        may_be_meant = path.stem in words or in_named_folder or lists_folders
        if words & endings or (may_be_meant and is_data(file)):
            kept[file] = data
        elif in_named_folder:
            kept[f"{PurePosixPath(file).parent}/"] = b""
    return kept


def _smallest(files: Mapping[str, bytes]) -> dict[str, bytes]:
    kept, room = {}, MOST_SPARE_BYTES
    for file in sorted(files, key=lambda file: (len(files[file]), file))[:MOST_SPARE_FILES]:
        room -= len(files[file])
        if room >= 0:
            kept[file] = files[file]
    return kept


def is_data(file: str) -> bool:
    return not file.lower().endswith(CODE)
