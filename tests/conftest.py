import compileall
import os
import signal
from pathlib import Path

import hypothesis
import pytest

pytest.register_assert_rewrite("course_solutions")
# Where Python is told to write no bytecode, each command that a test runs would compile it anew.
compileall.compile_dir(Path(__file__).parents[1] / "grader", quiet=1)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell ignores Ctrl-C for a job in the background, and so would each command that a test stops.
signal.signal(signal.SIGINT, signal.default_int_handler)
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")
