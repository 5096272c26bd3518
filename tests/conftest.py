import compileall
import os
from pathlib import Path

import hypothesis
import pytest

pytest.register_assert_rewrite("course_solutions")
# Where Python is told to write no bytecode, each command that a test runs would compile it anew.
compileall.compile_dir(Path(__file__).parents[1] / "grader", quiet=1)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")
