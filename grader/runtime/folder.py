"""The writable copy of a submission, in which its code runs."""

import os
from contextlib import suppress
from pathlib import Path


def lay_out(files: dict[str, bytes], root: Path) -> None:
    """A name that the system cannot take is left out, and missed only by code that opens it."""
    for name, data in files.items():
        with suppress(OSError, ValueError):
            if name.endswith("/"):
                (root / name).mkdir(parents=True, exist_ok=True)
            else:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)


def listing(root: Path) -> set[tuple[str, int, int]]:
    """Each entry's path, size and time, by which to tell whether anything has been written."""
    entries, folders = set(), [str(root)]
    for folder in folders:
        with os.scandir(folder) as found:
            for entry in found:
                status = entry.stat()
                entries.add((entry.path, status.st_size, status.st_mtime_ns))
                if entry.is_dir():
                    folders.append(entry.path)
    return entries
