"""Two ways to show a worker the same few files: Python's libraries and one scratch folder."""

import os
import shutil
import sys
import sysconfig
import zoneinfo
from pathlib import Path

from landlock import FSAccess, Ruleset

NOT_STANDARD = {"site-packages", "dist-packages", "test", "idlelib"}
FIRST_UID = 60_000


def libraries() -> set[Path]:
    """The standard library and the packages loaded so far, but not the folder that holds them.

    That folder may hold the solutions, as may any other entry of `sys.path`.
    """
    standard = Path(os.__file__).parent
    paths = {path for path in standard.iterdir() if path.name not in NOT_STANDARD}
    paths.add(Path(sysconfig.get_config_var("DESTSHARED") or standard / "lib-dynload"))
    paths.update(map(Path, zoneinfo.TZPATH))
    for name, module in list(sys.modules.items()):
        if "." not in name and name not in (*sys.stdlib_module_names, "grader"):
            for folder in getattr(module, "__path__", []):
                paths |= {Path(folder), Path(f"{folder}.libs")}
    return {path for path in paths if path.exists()}


class Landlock:
    """The kernel refuses every other path. This needs no privileges."""

    def __init__(self, home: Path) -> None:
        self.scratch = home / "scratch"
        self.scratch.mkdir()
        self._shown: set[Path] = set()
        self._rules = Ruleset()
        makes = FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR
        writes = FSAccess.all_file() & ~FSAccess.EXECUTE
        moves = FSAccess.all_dir() & FSAccess.REFER  # between its folders, if the kernel can
        self._rules.allow(self.scratch, rules=makes | writes | moves | FSAccess.READ_DIR)
        self._rules.allow(os.devnull, rules=writes)

    def show(self, paths: set[Path]) -> None:
        for path in paths - self._shown:
            listing = FSAccess.READ_DIR if path.is_dir() else 0
            self._rules.allow(path, rules=FSAccess.READ_FILE | listing)
        self._shown |= paths

    def enter(self) -> None:
        os.chdir(self.scratch)
        self._rules.apply()


class UnprivilegedUser:
    """For root without Landlock: a user with no rights, in a root folder that holds no more.

    The course and the results stay out of reach whatever their modes, and Python can live in a
    home folder that the user could not enter.
    """

    def __init__(self, home: Path) -> None:
        self._root = home / "root"
        self.scratch = self._root / "scratch"
        self.scratch.mkdir(parents=True)
        self._shown: set[Path] = set()
        self._uid = FIRST_UID + os.getpid() % 4000
        os.chown(self.scratch, self._uid, self._uid)
        self._inside(Path(os.devnull)).symlink_to("/scratch/null")  # A container may forbid mknod.

    def _inside(self, path: Path) -> Path:
        inside = self._root / path.relative_to("/")
        inside.parent.mkdir(parents=True, exist_ok=True)
        return inside

    def show(self, paths: set[Path]) -> None:
        for path in paths - self._shown:
            if path.is_dir():
                shutil.copytree(
                    path, self._inside(path), copy_function=_link_or_copy, dirs_exist_ok=True
                )
            else:
                _link_or_copy(path, self._inside(path))
        self._shown |= paths

    def enter(self) -> None:
        os.chroot(self._root)
        os.chdir("/scratch")
        os.setgroups([])
        os.setgid(self._uid)
        os.setuid(self._uid)


def _link_or_copy(source: str | Path, target: str | Path) -> None:
    """A hard link where that is possible and safe, since a copy of SciPy takes a second."""
    found = Path(source).stat()
    if found.st_mode & 0o006 == 0o004 and found.st_dev == Path(target).parent.stat().st_dev:
        os.link(Path(source).resolve(), target)
    else:
        shutil.copyfile(source, target)
        os.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns))  # Keeps bytecode valid.
