"""What a name says about a file: code, clutter, or something else."""

import re
from collections.abc import Iterable
from unicodedata import normalize

CODE = re.compile(r"(.*\.(?:py|ipynb))(?: ?\(\d+\)|-\d+)?(?:\.txt|\.json)*", re.I | re.S)
OS_JUNK = re.compile(r"__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini", re.I)
TOOL_FOLDER = re.compile(r"\..*|__pycache__|.*\.egg-info|node_modules|site-packages", re.I)
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
ENVIRONMENT_FOLDERS = {"bin", "conda-meta", "etc", "include", "lib", "lib64", "scripts", "share"}


def code_name(name: str) -> str | None:
    """The name of a script or notebook, without what a browser added. None for other files."""
    match = CODE.fullmatch(name)
    return match[1] if match else None


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_tar(name: str) -> bool:
    return name.lower().endswith((".tar", ".tar.gz", ".tgz"))


def plain(name: str) -> str:
    """A name or a title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", normalize("NFC", name).casefold())


def briefly(names: Iterable[str], at_most: int) -> str:
    listed = list(names)
    more = f" and {len(listed) - at_most} more" if len(listed) > at_most else ""
    return ", ".join(listed[:at_most]) + more
