"""What a test and an answer would share if they were one process: random generators and files."""

import os
import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from grader.runtime import exact
from grader.runtime.values import Malformed

MOST_FILES = 2000
MOST_BYTES = 16 * 2**20


def random_state() -> bytes:
    """The state of Python's and NumPy's global generators."""
    version, words, gauss = random.getstate()
    return exact.encode((version, np.array(words), gauss, np.random.get_state()))


def set_random_state(state: bytes) -> None:
    version, words, gauss, of_numpy = exact.decode(state)
    if not 0 <= of_numpy[2] <= len(of_numpy[1]):
        raise Malformed("an impossible random state")
    random.setstate((version, tuple(words.tolist()), gauss))
    np.random.set_state(of_numpy)


class Folder:
    """One end's working folder, and what the other end knows of it."""

    def __init__(self, root: Path, known: list[str]) -> None:
        """Both ends start with the `known` files."""
        self.root = root
        self._stamps = {name: stamp for name, stamp in self._listing() if name in known}

    def changes(self) -> dict[str, bytes | None]:
        """The files written since the last look. None stands for one that was removed."""
        before, self._stamps = self._stamps, dict(self._listing())
        changes: dict[str, bytes | None] = dict.fromkeys(before.keys() - self._stamps.keys())
        room = MOST_BYTES
        for name, (size, written) in self._stamps.items():
            if before.get(name) != (size, written) and size <= room:
                changes[name], room = (self.root / name).read_bytes(), room - size
        return changes

    def apply(self, changes: Mapping[str, bytes | None]) -> None:
        for name, data in changes.items():
            path = self.root / name
            if Path(name).anchor or ".." in Path(name).parts or len(self._stamps) > MOST_FILES:
                raise Malformed("a file outside the working folder")
            if data is None:
                path.unlink(missing_ok=True)
                self._stamps.pop(name, None)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                self._stamps[name] = _stamp(path.stat())

    def _listing(self) -> Iterator[tuple[str, Any]]:
        folders, found = [""], 0
        while folders and found < MOST_FILES:
            prefix = folders.pop()
            for entry in os.scandir(self.root / prefix):
                found += 1
                if entry.name.startswith((".", "__pycache__")):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{prefix}{entry.name}/")
                elif entry.is_file(follow_symlinks=False):
                    yield prefix + entry.name, _stamp(entry.stat())


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns
