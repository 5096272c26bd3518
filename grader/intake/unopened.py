"""Files that may hold a student's code in a form that cannot be graded."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from grader.intake.names import code_name

CLOSED_ARCHIVE = re.compile(
    r".*\.(7z(\.\d+)?|rar|zipx|z01|sitx?|egg|alz|cab|tbz2?|txz|(tar|py|ipynb)\.(gz|bz2|xz|zst))",
    re.I | re.S,
)
EXPORT_SUFFIXES = {".html", ".htm", ".mhtml", ".pdf", ".tex", ".docx", ".rtf"}
EXPORT_NAME = re.compile(r"\.ipynb|\.py\b|jupyter|colab", re.I)
# What nbconvert, a browser's print dialog or a syntax highlighter leaves in the file.
EXPORT_MARKS = re.compile(
    rb"jp-Notebook|jp-Cell|jp-Input|input_area|code_cell|hl-ipython|nbconvert"
    rb"|/Title ?\([^)]{0,200}(?:\.ipynb|Jupyter|Colab)|>def<|\bdef \w{1,80}\("
)


def why_unopened(path: str, data: bytes, beside: Collection[str]) -> str:
    """A sentence on the file at `path`, or "" for data, a plain report and the like.

    `beside` has the paths of the submission's scripts and notebooks.
    """
    if CLOSED_ARCHIVE.fullmatch(path):
        return f"{path} cannot be opened: only .zip, .tar and .tar.gz archives can."
    file = PurePosixPath(path)
    if file.suffix.lower() not in EXPORT_SUFFIXES:
        return ""
    title = re.split(r"\.ipynb|\.py\b| - ", file.stem)[0].casefold()
    originals = [name for name in beside if PurePosixPath(name).stem.casefold() == title]
    if any(name.lower().endswith(".ipynb") for name in originals):
        return ""  # The notebook itself was handed in as well.
    if any(map(code_name, originals)) or EXPORT_NAME.search(file.stem) or EXPORT_MARKS.search(data):
        return f"{path} looks like exported code, which cannot be run: only .py and .ipynb can."
    return ""
