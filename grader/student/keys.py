"""Single key presses from the terminal, without waiting for Enter or for a key."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Keys = Callable[[], str]
"""Gives the next key that has been pressed, or "" if there is none."""


@contextmanager
def pressed_keys() -> Iterator[Keys]:
    if not sys.stdin.isatty():
        yield lambda: ""
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: msvcrt.getwch() if msvcrt.kbhit() else ""
    else:
        import select
        import termios
        import tty

        def next_key() -> str:
            is_ready = select.select([terminal], [], [], 0)[0]
            return os.read(terminal, 1).decode(errors="ignore") if is_ready else ""

        terminal = sys.stdin.fileno()
        settings = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield next_key
        finally:
            termios.tcsetattr(terminal, termios.TCSADRAIN, settings)
