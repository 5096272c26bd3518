"""IPython's magics and prompts, as plain Python on the same lines.

IPython's own transformer reads them, and writes `get_ipython().run_line_magic("time", "x = f()")`,
as nbconvert's exports do. A magic that runs Python then gives way to that Python. The rest, such as
`!pip install`, have no effect.
"""

import re
import warnings
from typing import NamedTuple

from grader.source.syntax import literal, parse

MAGIC = re.compile(r"^[ \t]*[%!?]|=[ \t]*[%!]|[\w)]\?\??[ \t]*$", re.M)
PROMPT = re.compile(r"^[ \t]*(?:>>>|In \[)", re.M)
MOST_REREAD = 200_000
"""In characters. IPython reads the whole text again for each magic in it."""
CALL = re.compile(
    r"get_ipython\(\)\.(?P<method>run_line_magic|magic|system|getoutput)(?P<arguments>\(.*\))$",
    re.M,
)
WRAPPERS = {"time", "timeit", "prun", "memit"}
"""The line magics that run the rest of their line."""
OPTIONS = re.compile(r"(?:-[nr] *\d+ +|-[a-z]+ +)*")
RUN = re.compile(r"""(?:-\w+ +)*['"]?(?:[^'"]*[/\\])?([^\W\d]\w*)(?:\.py|\.ipynb)?(?:['" ]|$)""")
APPEND = re.compile(r"^ *(-a|--append) +")
SETTING = re.compile(r"(\w+) *[= ] *(.+)")
PYLAB = "import numpy, matplotlib; from pylab import *"
NOT_PYTHON = {
    *("bash", "cmd", "html", "javascript", "js", "latex", "markdown", "perl", "r", "ruby"),
    *("script", "sh", "shell", "sql", "svg", "sx", "system"),
}


class CellMagic(NamedTuple):
    """A cell that starts with `%%name arguments`."""

    name: str
    arguments: str
    body: str
    lines_above_body: int

    @property
    def runs_python(self) -> bool:
        return self.name.lower() not in NOT_PYTHON and not self.written_file

    @property
    def written_file(self) -> str:
        """The file that `%%writefile` makes, if this is one."""
        if self.name not in ("writefile", "file"):
            return ""
        return APPEND.sub("", self.arguments).strip().strip("'\"")

    @property
    def appends(self) -> bool:
        return bool(APPEND.match(self.arguments))


def cell_magic(text: str) -> CellMagic | None:
    """The `%%magic` with which a cell starts, if it has one."""
    if not (start := re.match(r"\s*%%\w", text)):
        return None
    call = _transformed(text).strip().partition("run_cell_magic")[2]
    match literal(call):
        case (str(name), str(arguments), str(body)):
            return CellMagic(name, arguments, body, start[0].count("\n") + 1)
    return None


def without_magics(text: str) -> str:
    """The text as plain Python. If it has too many magics to read at once, it is left as it is."""
    if not (MAGIC.search(text) or PROMPT.search(text)):
        return text
    if len(MAGIC.findall(text)) * len(text) > MOST_REREAD:
        return text
    empty_lines = "\n" * text.count("\n", 0, len(text) - len(text.lstrip()))
    return without_magic_calls(empty_lines + _transformed(text))


def without_magic_calls(text: str) -> str:
    """`get_ipython().run_line_magic("time", "x = f()")` becomes `x = f()`."""
    return CALL.sub(_plain_python, text) if "get_ipython" in text else text


def _transformed(text: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # Slow, and seldom needed.

    try:
        with warnings.catch_warnings(action="ignore"):
            return str(TransformerManager().transform_cell(text))
    except Exception:  # It gives up on bad indents in several ways, and Python will name them.
        return text


def _plain_python(call: re.Match[str]) -> str:
    match call["method"], literal(call["arguments"]):
        case "run_line_magic", (str(name), str(rest)):
            pass
        case "magic", str(line):
            name, _, rest = line.lstrip("%").partition(" ")
        case (("system" | "getoutput"), str()):
            return "None"
        case _:
            return call[0]
    if name in WRAPPERS:
        code = OPTIONS.sub("", rest, count=1)
        return code if _is_one_line_of_python(code) else "None"
    if name == "run" and (file := RUN.match(rest)):
        return f"from {file[1]} import *"
    if name in ("env", "set_env") and (setting := SETTING.fullmatch(rest)):
        return f"__import__('os').environ.update({{{setting[1]!r}: {setting[2]!r}}})"
    return PYLAB if name == "pylab" else "None"


def _is_one_line_of_python(text: str) -> bool:
    module = parse(text)
    return "\n" not in text and bool(module and module.body)
