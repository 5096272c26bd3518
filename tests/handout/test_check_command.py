"""`grader check` in each format, and what every command says of itself."""

import json
import os
from importlib.metadata import version

import pytest
from handout_support import CLASSROOM50, RUNS, own_course
from support import ROOT, grader, write_files

from grader.cli.parser import COMMANDS, make_parser

WRONG = RUNS.replace("default=0", "default=1")


def check(folder, answer, *options, **environ):
    write_files(folder, {"work/runs.py": answer})
    environ = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB")} | environ
    course = ROOT / "examples/sequences"
    return grader("check", "work", "--course", course, *options, cwd=folder, env=environ)


@pytest.mark.parametrize(
    ("answer", "code", "told"),
    [(RUNS, 0, "10/10"), (WRONG, 1, "6/10"), ("x = 1", 1, "None of the assigned functions")],
    ids=["right", "wrong", "absent"],
)
def test_only_full_marks_exit_0(tmp_path, answer, code, told):
    done = check(tmp_path, answer)
    assert done.returncode == code and told in done.stdout
    assert "no credit is carried" not in done.stdout


@pytest.mark.parametrize(
    ("format", "code", "file", "holds"),
    [
        ("junit", 1, "junit.xml", 'tests="2" failures="1"'),
        ("json", 1, "results.json", '"score":6,"max_score":10'),
        ("gradescope", 0, "results.json", '"max_score": 4'),
        ("classroom50", 0, "result.json", '"max-score": 10'),
    ],
)
def test_each_format_has_its_file_and_exit_code(tmp_path, format, code, file, holds):
    assert check(tmp_path, WRONG, "--format", format, **CLASSROOM50).returncode == code
    assert holds in (tmp_path / file).read_text("utf-8")


def test_github_gets_our_annotations_and_none_of_the_students(tmp_path):
    write_files(tmp_path, {"summary.md": "An earlier step\n"})
    answer = WRONG.replace("return max(", "print('::error::mine'); return max(")
    done = check(tmp_path, answer, "--format", "github", GITHUB_STEP_SUMMARY="summary.md")
    (command,) = (line for line in done.stdout.splitlines() if line.lstrip().startswith("::"))
    assert done.returncode == 1 and "file=work/runs.py,line=14,endLine=14," in command
    assert (tmp_path / "summary.md").read_text("utf-8").startswith("An earlier step\n## 6 of 10")


def test_passing_over_the_course_that_one_is_in_is_said(tmp_path):
    course = own_course(tmp_path)
    done = grader("check", ".", cwd=course)
    assert f"the bundled course is used. For this one, add --course {course}" in done.stderr


def test_out_and_seed_are_heeded(tmp_path):
    check(tmp_path, RUNS, "--format", "json", "--out", "new/r.json", "--seed", "7")
    assert json.loads((tmp_path / "new/r.json").read_bytes())["seed"] == 7


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--out", "r.json"], "needs a --format"), (["--kata", "walks"], "no kata called 'walks'")],
)
def test_a_wrong_call_exits_2_and_says_why(tmp_path, options, cause):
    done = check(tmp_path, RUNS, *options)
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_help_explains_the_command_and_every_option(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        make_parser().parse_args([command.name, "--help"])
    shown = "".join(capsys.readouterr().out.split())
    for words in [command.description, *(option.settings["help"] for option in command.options)]:
        assert "".join(words.split()) in shown


def test_the_version_is_the_distributions():
    assert grader("--version").stdout == f"grader {version('gradient-kata')}\n"
