"""What one submission may use. A course sets these under `[limits]` in `course.toml`."""

from typing import Annotated

from msgspec import Meta, Struct

MB = 2**20
Positive = Annotated[int, Meta(gt=0)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Annotated[float, Meta(gt=0)] = 5
    """CPU time for one exercise. Time asleep has an allowance of the same size."""
    memory_mb: Positive = 512
    output_kb: Positive = 10
    scratch_mb: Positive = 16
    unpacked_mb: Positive = 100
    files: Positive = 2000
    archive_depth: Positive = 3
    code_kb: Positive = 1000
    """Python source in one submission, not counting a notebook's text and stored output."""

    @property
    def output_bytes(self) -> int:
        return self.output_kb * 1000
