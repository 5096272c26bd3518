"""The files that a test works with in the judge, and whose each of them is."""

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from grader.runtime.remote.ambient import Folder


@dataclass
class Workspace:
    instructors: set[str]
    """The instructor's files that the answer has not written over."""
    protected: Collection[str] = ()
    """The test reads these as they were given, whatever the answer writes to them."""
    kata_folder: Path | None = None
    folder: Folder | None = None
    """None until a test has a use for one."""
    written_by_answer: set[Path] = field(default_factory=set)
    has_opened_answers_file: bool = False
    temporary: set[Path] = field(default_factory=set)
    """What the test has made with `tempfile`."""

    @contextmanager
    def opened(self, files: dict[str, bytes]) -> Iterator[Path]:
        """A folder with a copy of the given files, which is kept like the worker's own."""
        with tempfile.TemporaryDirectory(prefix="kata-test-") as name:
            self.folder = Folder(Path(name).resolve(), [])
            self.folder.apply(files)
            yield self.folder.root

    @property
    def own_paths(self) -> list[Path]:
        return [*self.temporary, *([self.folder.root] if self.folder else [])]

    def take(self, written: Mapping[str, bytes | None]) -> None:
        """Bring in what the answer wrote in the worker. None stands for a file that it removed."""
        if self.folder:
            protected = set(map(_same_file, self.protected))
            files = {n: data for n, data in written.items() if _same_file(n) not in protected}
            self.folder.apply(files)
            self.written_by_answer.update(self.folder.root / name for name in files)
            changed = set(map(_same_file, files))
            self.instructors = {n for n in self.instructors if _same_file(n) not in changed}

    def for_the_worker(self, value: Any) -> Any:
        """A path into the kata's folder, or the test's, becomes one into the worker's own."""
        is_path = type(value) is str or issubclass(type(value), PurePath)
        if is_path and os.path.isabs(value):  # noqa: PTH117
            for root in [self.kata_folder, self.folder.root if self.folder else None]:
                if root and Path(value).is_relative_to(root):
                    return type(value)(Path(value).relative_to(root))
        return value


def _same_file(name: str) -> str:
    """The same for any two names that a file system may take for one."""
    return os.path.normpath(name).casefold()
