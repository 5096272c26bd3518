"""A submission's files as text, for a person who has to grade it by eye."""

from collections.abc import Mapping
from contextlib import suppress

from grader.errors import NeedsAttention
from grader.source.cells import cells

READABLE = (".py", ".ipynb", ".txt", ".md", ".r", ".m", ".jl")
MOST_CHARACTERS = 50_000


def texts_of(files: Mapping[str, bytes]) -> dict[str, str]:
    """Each readable file by name, a notebook as its cells, until there is no more room."""
    texts, room = {}, MOST_CHARACTERS
    for name in sorted(files):
        if name.lower().endswith(READABLE) and room > 0:
            text = files[name][:room].decode(errors="replace")
            with suppress(NeedsAttention):
                text = "\n\n".join(cell.text for cell in cells(name, files[name]))
            texts[name] = text[:room]
            room -= len(texts[name]) + len(name)
    return texts
