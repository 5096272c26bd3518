"""Measures the grader against its targets and its peers. Linux only, like the sandbox."""

import os

# Before NumPy loads, here and in every process that is timed.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Compiling is no part of what is timed.
