"""Whatever a file holds, reading it ends with answers or a note, after work that fits its size."""

import cProfile
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packing import as_notebook
from support import SOLUTION
from trying import NAMES, faults, scoring, work_of

from grader.errors import NeedsAttention

SCRAPS = [
    *"()[]{}:;,.=@#\\'\"\n\t\f\r\0 %!?*µ\ud800",
    *["???", '"""', "'''", "\n    ", "\n\n\n", "def ", "class ", "lambda ", "return ", "global "],
    *["import ", "from . import ", "from a import *", "loss", "sigmoid = ", "for k in ", "f'{"],
]
scraps = st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join)
edits = st.lists(st.tuples(st.integers(0, len(SOLUTION)), st.integers(0, 40), scraps), max_size=4)
USE = "def sigmoid(x): return K\n"
LARGE = {
    "definitions": lambda n: "def sigmoid(x): return x\n" * n,
    "helpers": lambda n: (
        "".join(f"def f{i}(): return f{i + 1}()\n" for i in range(n))
        + "def sigmoid(x): return f0()"
    ),
    "methods": lambda n: "class K:\n" + "".join(f" def f{i}(s): s\n" for i in range(n)) + USE,
    "rebindings": lambda n: "K = 0\n" + "K = K + 1\n" * n + USE,
    "wrappings": lambda n: USE + "sigmoid = wrap(sigmoid)\nloss = a.b\n" * n,
    "changes": lambda n: (
        "def f():\n"
        + "".join(f" a{i}.add(K)\n" for i in range(n))
        + "f()\n" * n
        + f"K = {','.join(f'a{i}' for i in range(n))}\n{USE}"
    ),
    "star imports": lambda n: "".join(f"from a{i} import *\nK += b{i}\n" for i in range(n)) + USE,
    "blanks": lambda n: "def sigmoid(x): return ???\n" * n,
    "open quotes": lambda n: "K = 'a\n" * n + USE,
    "open docstrings": lambda n: 'def sigmoid(x):\n """a\n' * (n + 1),
    "open brackets": lambda n: "K = (\n" * n + USE,
    "stray defs": lambda n: " def sigmoid(x):\n    return x\n" * n,
    "decorators": lambda n: "@a(\n" * n + USE,
    "empty lines": lambda n: "K = (" + "\n" * 9 * n + USE,
    "deep brackets": lambda n: f"K = {'(' * n}{')' * n}\n{USE}",
    "deep sum": lambda n: f"K = {'+'.join('a' * n)}\n{USE}",
    "deep lambdas": lambda n: f"sigmoid = {'lambda: ' * n}0",
    "deep calls": lambda n: f"sigmoid = a{'.b(c)' * n}",
    "deep import": lambda n: f"import {'a.' * n}a as K\n{USE}",
    "many files": lambda n: {f"{i}/a.py": "import a\nK = a.K\n" + USE for i in range(n // 4)},
}


def read(files):
    with suppress(NeedsAttention):
        scored = scoring(files)
        msgspec.msgpack.encode(scored.work)
        moments = [m for name in NAMES for each in scored.answers(name).definitions for m in each]
        return [each for moment in moments for each in moment.program.every_statement()]
    return []


@settings(max_examples=15)
@given(st.binary(max_size=200), st.sampled_from(["a.py", "a.ipynb"]))
def test_other_bytes_leave_the_answers_alone(data, name):
    assert faults({name: data, "classifier.py": SOLUTION}) == {}


@settings(max_examples=60)
@given(edits, scraps)
def test_mutated_source_gives_pieces_that_lie_where_they_say(edits, other):
    source = SOLUTION
    for start, length, scrap in edits:
        source = source[:start] + scrap + source[start + length :]
    data = source.encode(errors="surrogatepass")
    read({"a.ipynb": as_notebook(source), "b.py": data, "a.py": other.encode(errors="replace")})
    lines = source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for piece in read(source.encode(errors="replace")):
        if piece.text.startswith("def ") and "\0" not in source:
            assert "def" in lines[piece.start.line - 1].replace("\f", "")


def calls_made(files):
    with cProfile.Profile() as profile:
        read(files)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("shape", LARGE)
def test_work_grows_no_faster_than_the_source(shape):
    assert calls_made(LARGE[shape](400)) < 4.5 * calls_made(LARGE[shape](100))


@pytest.mark.parametrize("shape", [shape for shape in LARGE if shape.startswith("deep")])
@pytest.mark.parametrize("depth", [700, 20_000])
def test_deep_nesting_spares_the_other_functions(shape, depth):
    source = f"{SOLUTION}\n{LARGE[shape](depth)}"
    assert faults({"a.py": source, "b.py": source}).keys() <= {"sigmoid"}


@pytest.mark.parametrize("source", ["#" * 1_000_001, "a\n" * 100_001], ids=["bytes", "lines"])
def test_what_is_past_the_limit_is_refused(source):
    with pytest.raises(NeedsAttention, match="1000 kB"):
        work_of(source)
