"""Paths that led to a data file on the student's own machine, and lead nowhere in the copy.

`Data\\Wine.CSV`, `/content/drive/MyDrive/wine.csv` and `https://example.org/wine.csv` are all taken
to mean `wine.csv`, if just one file of that name was given or handed in.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice

from grader.source.data import is_data

ELSEWHERE = re.compile(r"(/|~|\.\./|[A-Za-z]:/|https?://).*")
MOST_PATHS = 10
FOLDER = ".elsewhere"


def stray_paths(strings: Iterable[str], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The strings that name one of the files by a path that it lacks, each with its content."""
    exact, contents = set[str](), defaultdict[str, set[bytes]](set)
    for file in filter(is_data, files):
        for ending in _endings(file):
            exact.add(ending)
            contents[ending.casefold()].add(files[file])
    found = {}
    for string in sorted(strings):
        # `folder + "/wine.csv"` is right as it stands.
        if string.removeprefix("./").removeprefix("/") not in exact:
            endings = _endings(string.replace("\\", "/").casefold())
            meant = next((contents[ending] for ending in endings if ending in contents), set())
            if len(meant) == 1:
                [found[string]] = meant
    return dict(islice(found.items(), MOST_PATHS))


def place_for(path: str, number: int) -> str:
    """Where a stray path's file is put: at that path, unless that lies outside the copy."""
    spelt = path.replace("\\", "/")
    if ELSEWHERE.fullmatch(spelt) or "/../" in spelt:
        return f"{FOLDER}/{number}/{spelt.rpartition('/')[2]}"
    return path


def _endings(path: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`. A folder's name, which ends in `/`, has none."""
    parts = path.split("/")[-20:]
    return ["/".join(parts[start:]) for start in range(len(parts)) if parts[-1]]
