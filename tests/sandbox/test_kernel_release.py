"""Colab's and the Raspberry Pi's kernels have releases that are not three plain numbers."""

import sys

import pytest
from support import run
from systems import NO_LANDLOCK, as_root

CHOOSE = """
import pathlib, platform, sys
platform.release = lambda: sys.argv[1]
from grader.sandbox.inside.zygote import _choose_walls
print(type(_choose_walls(pathlib.Path(sys.argv[2]))).__name__)
"""


@as_root
@pytest.mark.parametrize("release", ["6.1.85+", "6.6.31+rpt-rpi-v8"])
def test_the_fallback_is_chosen_whatever_the_kernel_is_called(release, tmp_path):
    done = run(*NO_LANDLOCK, sys.executable, "-c", CHOOSE, release, tmp_path)
    assert done.stdout.strip() == "UnprivilegedUser", done.stderr
