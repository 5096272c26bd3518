"""An instructor's folder: a class, a copy of the tiny course, and the results."""

import csv
import io
import json
import os
import re
import shlex
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest import mock

import pytest
from support import ROOT, grader, students_in, write_files

from grader.cli import instructor, main
from grader.cli.parser import make_parser
from grader.errors import UserError

TINY = ROOT / "examples/sequences"
RIGHT = (TINY / "solutions/01_runs/runs.py").read_text("utf-8")
BLANK = (TINY / "exercises/01_runs/runs.stub").read_text("utf-8")
SIX = RIGHT.replace("default=0", "default=1")
EIGHT = RIGHT.replace("groupby(text)", "groupby(text.strip())")
PARSER = make_parser()
CHECKS = "course/exercises/01_runs/test_runs.py"


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def assert_error(done, code, words):
    assert done.returncode == code, done.stdout + done.stderr
    [line] = done.stderr.splitlines()
    assert line.startswith("error: ") and words in line, line


class Desk:
    def __init__(self, folder, files):
        self.folder, self.work, self.out = folder, folder / "class", folder / "out"
        shutil.copytree(TINY, folder / "course", ignore=shutil.ignore_patterns(".*", "__pycache__"))
        write_files(self.work, files)

    def attempt(self, *options, **settings):
        places = self.work, "--out", self.out, "--course", self.folder / "course"
        return grader("grade", *places, *options, **settings)

    def grade(self, *options, **settings):
        done = self.attempt(*options, **settings)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def edit(self, name, old, new):
        text = (self.folder / name).read_text("utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), "utf-8")

    def results(self):
        return json.loads((self.out / "results.json").read_bytes())

    def scores(self):
        return {id: student["score"] for id, student in students_in(self.out).items()}

    def column(self, title, file="grades.csv"):
        with (self.out / file).open(encoding="utf-8-sig", newline="") as lines:
            return {row["id"]: row[title] for row in csv.DictReader(lines)}


class InProcess(Desk):
    """As `Desk`, but with no interpreter to start for each command. The journal is its own."""

    def attempt(self, *options):
        places = self.work, "--out", self.out, "--course", self.folder / "course"
        return grader_here("grade", *places, *options)


def grader_here(*arguments):
    """The command, run in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
    with (
        mock.patch.object(sys, "argv", ["grader", *map(str, arguments)]),
        mock.patch.dict(os.environ),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    printed = [stream.detach().getvalue().decode() for stream in (out, err)]
    return CompletedProcess(arguments, ended.value.code or 0, *printed)


def twin(text):
    """The same, for a second kata called runs2."""
    return re.sub(r"run_lengths|longest_run|\bruns\b|(?<=_)runs", r"\g<0>2", text)


class Term(Desk):
    """Commands are typed as in a shell whose working folder holds `course` and `out`."""

    def __init__(self, folder, capsys):
        super().__init__(folder, {})
        self._capsys = capsys

    def add_second_kata(self):
        for path in list(self.folder.glob("course/*/01_runs/*.*")):
            name = twin(str(path.relative_to(self.folder))).replace("01_", "02_")
            self.write({name: twin(path.read_text("utf-8"))})

    def write(self, files):
        write_files(self.folder, files)

    def hand_in(self, download, **answers):
        self.write({f"{download}/{id}/runs.py": text for id, text in answers.items()})

    def run(self, line):
        options = vars(PARSER.parse_args(shlex.split(line)))
        del options["module"]
        self._capsys.readouterr()
        getattr(instructor, options.pop("command"))(**options)
        return self._capsys.readouterr().out

    def grade(self, line):
        first = "" if (self.out / "results.json").exists() else "--course course --seed 1"
        return self.run(f"grade --out out {first} {line}")

    def export(self, line=""):
        return self.run(f"export out {line}")

    def refuses(self, command, line, words):
        before = self.outputs()
        with pytest.raises(UserError, match=words):
            command(line)
        assert self.outputs() == before

    def outputs(self):
        return {name: data for name, data in contents(self.out).items() if ".sqlite" not in name}

    def student(self, id):
        return students_in(self.out)[id]
