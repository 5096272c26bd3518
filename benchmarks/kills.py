"""Kills grading runs at random moments, and checks what is left and what a resumed run gives."""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

COURSE = Path(__file__).parents[1] / "examples/sequences"
KILLS = 50
GENERATIONS = ["main process", "pool process or nursery", "zygote", "worker"]
TARGETS = [*GENERATIONS, "process group", "Ctrl-C"]
SLOW = """
from itertools import groupby

def run_lengths(text):
    sum(range(15_000))
    return [(letter, len(list(run))) for letter, run in groupby({text})]

def longest_run(text):
    return max([length for _, length in run_lengths(text)] + [{least}])
"""


def write_class(folder: Path, size: int) -> Path:
    """Right answers, and wrong ones that lose hidden points or need a second try."""
    folder.mkdir()
    for number in range(size):
        text, least = ["text", "text.strip()", "text[1:]"][number % 3], number % 2
        (folder / f"s{number:03}.py").write_text(SLOW.format(text=text, least=least))
    return folder


def family(pid: int, generation: int) -> list[psutil.Process]:
    members = [psutil.Process(pid)]
    for _ in range(generation):
        parents, members = members, []
        for parent in parents:
            with suppress(psutil.NoSuchProcess):
                members += parent.children()
    return members


def soon(condition: Callable[[], object], seconds: float = 10) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(0.01)
    return met


class Trial:
    """A results folder and a temporary folder, which no other process on the machine names."""

    def __init__(self, submissions: Path, folder: Path, *options: str) -> None:
        self.folder, self.out, self.temporary = folder, folder / "out", folder / "tmp"
        self.temporary.mkdir(parents=True)
        self._command = [sys.executable, "-m", "grader", "grade", str(submissions), *options]
        self._command += ["--out", str(self.out), "--course", str(COURSE), "--seed=1", "--jobs=2"]
        self._command.append("--late-penalty=10")

    def start(self) -> "Trial":
        self.process = subprocess.Popen(
            self._command,
            env=os.environ | {"TMPDIR": str(self.temporary)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        return self

    def finish(self) -> int:
        try:
            self.errors = self.process.communicate(timeout=120)[1]
        finally:
            self.process.kill()
        return self.process.returncode

    def strike(self, target: str, pick: random.Random) -> bool:
        """Waits until there is such a process. False if the run ends first."""
        while self.process.poll() is None:
            if target not in GENERATIONS:
                os.killpg(self.process.pid, signal.SIGINT if target == "Ctrl-C" else signal.SIGKILL)
                return True
            with suppress(psutil.NoSuchProcess):
                if members := family(self.process.pid, GENERATIONS.index(target)):
                    pick.choice(members).kill()
                    return True
        return False

    def outputs(self) -> dict[str, bytes]:
        files = (path for path in self.out.rglob("[!.]*") if path.is_file())
        return {str(path.relative_to(self.out)): path.read_bytes() for path in files}

    def survivors(self) -> list[int]:
        commands = {p.pid: p.info["cmdline"] or [] for p in psutil.process_iter(["cmdline"])}
        return [pid for pid, words in commands.items() if f"{self.folder}/" in " ".join(words)]

    def harm(self, unbroken: dict[str, bytes], *, must_finish: bool = False) -> list[str]:
        """What is wrong once the run has ended, and once the same command has been run again."""
        code = self.finish()
        found = {
            f"the run did not carry on: {self.errors}": must_finish and code != 0,
            "a process lives on": not soon(lambda: not self.survivors()),
            "a temporary folder is left": any(self.temporary.iterdir()),
            "an output is partial or wrong": not self.outputs().items() <= unbroken.items(),
        }
        code = self.start().finish()
        found |= {
            f"resuming failed: {self.errors}": code != 0,
            "the resumed outputs differ": self.outputs() != unbroken,
            "a partial file is left": any(self.out.rglob("*.partial")),
        }
        return [what for what, happened in found.items() if happened]


def unbroken_outputs(submissions: Path) -> dict[str, bytes]:
    trial = Trial(submissions, submissions.with_name("unbroken")).start()
    assert trial.finish() == 0, trial.errors
    return trial.outputs()


def main() -> None:
    pick, struck, harmed = random.Random(0), Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        submissions, began = write_class(Path(name, "class"), 12), time.monotonic()
        unbroken = unbroken_outputs(submissions)
        seconds = time.monotonic() - began
        while struck.total() < KILLS:
            target, moment = pick.choice(TARGETS), pick.uniform(0, seconds)
            trial = Trial(submissions, Path(tempfile.mkdtemp(dir=name))).start()
            time.sleep(moment)
            if not trial.strike(target, pick):
                trial.finish()
                continue
            harm = trial.harm(unbroken, must_finish=target in GENERATIONS[1:])
            struck[target] += 1
            harmed[target] += bool(harm)
            print(f"{target} at {moment:.2f} s: {'; '.join(harm) or 'survived'}", flush=True)
    print(json.dumps({"kills": struck, "did harm": +harmed}))
    sys.exit(harmed.total() > 0)


if __name__ == "__main__":
    main()
