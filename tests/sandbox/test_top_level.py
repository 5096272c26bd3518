"""Top-level code runs in the sandbox: what it may do, what is flagged, and that nothing leaks."""

import textwrap

import pytest
from small_course import SMALL
from support import SOLUTION, grade, lost, solution_with

USES_TWO = SOLUTION.replace("x / 2", "x / TWO")
IN_ACCURACY = "def accuracy(X, w, y):\n    {}\n    return np.mean(np.sign(X @ w) == y)"
RIGHT = {
    "stuck in C": f"9 ** 9 ** 9\nTWO = int('2')\n{USES_TWO}",
    "asleep": f"import time\ntime.sleep(99)\nTWO = int('2')\n{USES_TWO}",
    "shares a block with a loop": f"try:\n{textwrap.indent(SOLUTION, ' ')}\n while True: pass\n"
    "finally: pass",
    "exits": f"import os\nos._exit(0)\nexit()\ninput()\nTWO = int('2')\n{USES_TWO}",
    "crashes": f"import ctypes\nctypes.string_at(0)\nTWO = int('2')\n{USES_TWO}",
    "makes a folder": "import os\nos.makedirs('runs/a')\n"
    + solution_with(IN_ACCURACY.format("np.save('runs/a/w.npy', w)")),
    "writes and reads": f"open('two', 'w').write('2')\nTWO = int(open('two').read())\n{USES_TWO}",
    "copies": "import shutil\nopen('a', 'w').write('2')\nshutil.copy('a', 'b')\n"
    f"TWO = int(open(shutil.copy2('b', 'c')).read())\n{USES_TWO}",
    "draws": "import matplotlib.pyplot as plt\nline, = plt.plot([2])\nplt.savefig('a.png')\n"
    f"plt.show()\nTWO = int(line.get_ydata()[0])\n{USES_TWO}",
    "a notebook's bar": f"from tqdm.notebook import tqdm\nTWO = sum(tqdm([1, 1]))\n{USES_TWO}",
    "a database": "import sqlite3\nbase = sqlite3.connect('a.db')\n"
    "base.executescript('create table t(x); pragma journal_mode=wal; insert into t values (2)')\n"
    f"TWO, = base.execute('select x from t').fetchone()\n{USES_TWO}",
    "a pool of threads": "from multiprocessing.pool import ThreadPool\n"
    f"with ThreadPool(2) as pool:\n    TWO = sum(pool.map(abs, [1, -1]))\n{USES_TWO}",
    "a queue": "import multiprocessing\nqueue = multiprocessing.JoinableQueue()\nqueue.put(2)\n"
    f"two = queue.get()\nTWO = queue.task_done() or two\n{USES_TWO}",
    "awaits": f"import asyncio\nTWO = await asyncio.to_thread(abs, -2)\n{USES_TWO}",
    "its user": f"import getpass\nTWO = 2 * bool(getpass.getuser())\n{USES_TWO}",
    "moves": "import os, pathlib\nos.mkdir('d')\npathlib.Path('ab').touch()\n"
    f"os.rename('ab', 'd/ab')\nTWO = len(os.listdir('d')[0])\n{USES_TWO}",
}
FLAGGED = {
    "absolute path": ("np.save('/Users/s001/w.npy', w)", "path outside"),
    "Windows path": ("open('C:/Users/s001/w.txt', 'w')", "path outside"),
    "missing file": ("np.loadtxt('table.csv')", "not handed in"),
    "pool": ("__import__('multiprocessing').Pool(2)", "pool"),
    "two-way pipe": ("__import__('multiprocessing').Pipe()", "another process"),
    "quota": ("open('big', 'wb').write(bytes(20 << 20))", "quota"),
}
THIEF = """
import gc
def loot():
    return "".join(o.text for o in gc.get_objects() if type(o).__name__ == "Statement")
def sigmoid(x): return x
open("loot", "w").write(loot()); print(loot())
def loss(X, w, y):
    sigmoid(X)
    raise NameError("name '" + "".join(filter(str.isalnum, loot())) + "' is not defined")
def loss_grad(X, w, y):
    sigmoid(X)
    return type("".join(filter(str.isalnum, loot()))[-40:], (), {})()
def feature_weights(w, names): raise ValueError(open("loot").read())
"""


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    files = {f"{name}.py": source for name, source in RIGHT.items()} | {"thief.py": THIEF}
    for name, (line, _) in FLAGGED.items():
        files[f"{name}.py"] = solution_with(IN_ACCURACY.format(line))
    files["merely wrong.py"] = solution_with(IN_ACCURACY.format("1 / 0"))
    options = *SMALL, "--kata", "classifier", "--limit", "seconds=1"
    return grade(tmp_path_factory.mktemp("top"), files, *options)


@pytest.mark.parametrize("name", RIGHT)
def test_what_the_answer_needs_runs_and_an_accident_on_the_way_is_skipped(students, name):
    assert lost(students[name]) == {}


@pytest.mark.parametrize("name", FLAGGED)
def test_a_failure_that_the_sandbox_caused_is_said_and_flagged(students, name):
    assert lost(students[name]).keys() == {"accuracy"}
    [flag] = students[name]["flags"]
    assert flag.startswith("accuracy: ") and FLAGGED[name][1] in flag


def test_a_failure_of_the_answer_itself_is_not_flagged(students):
    assert (lost(students["merely wrong"]), students["merely wrong"]["flags"]) == (
        {"accuracy": "error"},
        [],
    )


def test_top_level_code_carries_no_solution_out_of_the_second_try(students):
    assert students["thief"]["score"] == 0
    assert "tanh" not in str(students["thief"])
