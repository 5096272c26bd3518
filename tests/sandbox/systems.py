"""Command prefixes that make this machine look like another to the grader."""

import ctypes
import os
import sys
from pathlib import Path

import pytest

as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")
USER = 59123
MS_BIND = 4096


def without(*syscalls):
    """A kernel or container that lacks some system calls."""
    code = f"""
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in {syscalls!r}:
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""
    return [sys.executable, "-c", code]


NO_LANDLOCK = without(444)
ORDINARY_USER = ["unshare", "--mount", sys.executable, __file__]


def become_an_ordinary_user():
    """Python may lie in root's home. In this private view, the way to it is open to anyone."""
    mount = ctypes.CDLL(None).mount
    needed = {Path(p).resolve() for p in (sys.base_prefix, sys.prefix, Path(__file__).parents[2])}
    handles = {path: os.open(path, os.O_PATH) for path in sorted(needed)}
    for path, handle in handles.items():
        for closed in (
            p for p in reversed(path.parents) if p.exists() and not p.stat().st_mode & 1
        ):
            assert mount(b"none", bytes(closed), b"tmpfs", 0, b"mode=755") == 0
        if not path.exists():
            path.mkdir(parents=True)
            assert mount(b"/proc/self/fd/%d" % handle, bytes(path), None, MS_BIND, None) == 0
    os.setgroups([])
    os.setgid(USER)
    os.setuid(USER)


if __name__ == "__main__":
    become_an_ordinary_user()
    os.execvp(sys.argv[1], sys.argv[1:])
