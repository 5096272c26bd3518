import io
import subprocess
import sys
import unicodedata
from contextlib import redirect_stdout

import pytest
from report_samples import (
    DIAGNOSIS,
    HOSTILE,
    awaiting,
    failed,
    hostile,
    passed,
    results,
    small_class,
    student,
    to_do,
    ungraded,
)

from grader.reports.summary import show_class
from grader.reports.terminal import exercise_line, failure_text, student_text
from grader.reports.text import log_safe, percent, printable


def shown(record):
    with redirect_stdout(io.StringIO()) as printed:
        show_class(record)
    return printed.getvalue()


def test_no_code_point_survives_that_steers_or_fails_to_encode():
    text = printable("".join(map(chr, range(0x10000))))
    left = set(text) - {"\n"}
    assert not {unicodedata.category(char) for char in left} & {"Cc", "Cs", "Zl", "Zp"}
    steering = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
    assert not {unicodedata.bidirectional(char) for char in left} & steering
    assert printable("µ\x1b[2J\r\n\u202eε") == "µ\\x1b[2J\n\\u202eε"


def test_ordinary_code_is_not_taken_for_a_ci_command():
    code = "x[::2]  ## note\n    y[:, ::-1]"
    assert log_safe(code) == code


def test_failure_layout():
    assert failure_text("loss_grad", failed()) == (
        "loss_grad: matches the complex-step gradient                    classifier.py:41\n"
        "  call      loss_grad(X=[[-1, 2], [-1, 0.5], [-1, -1]], w=[0.5, 1], y=[1, -1, 1])\n"
        "  got       [-0.2105, -0.2814]\n"
        "  expected  [-0.0702, -0.0938]\n"
        f"  {DIAGNOSIS}"
    )


def test_a_failure_without_a_call_shows_its_message():
    result = failed(failure=None, message="Hidden: is stable\n2 points", location=None)
    assert failure_text("f", result) == f"f: Hidden: is stable\n  2 points\n  {DIAGNOSIS}"


def test_a_flood_of_output_takes_a_few_lines():
    text = failure_text("f", failed(output=("y" * 900 + "\n") * 11))
    assert text.endswith("... and 6 more")
    assert len(text) < 1000


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (passed(), "[ok] f 4/4"),
        (to_do(), "[ ] f 0/4 to do"),
        (failed(waiting_on=["sigmoid"]), "[..] f 0/8 waiting on sigmoid"),
        (failed(), "[!!] f 0/8 failed: matches the complex-step gradient"),
        (passed(carried=["sigmoid"]), "[ok] f 4/4 credit carried past sigmoid"),
    ],
)
def test_exercise_line(result, words):
    assert " ".join(exercise_line("f", result).split()) == words


def test_only_the_first_real_failure_is_shown_in_full():
    text = student_text(
        {"a": passed("basics"), "b": to_do("trees"), "c": failed(waiting_on=["b"])}
        | {"d": failed(), "e": failed()}
    )
    assert text.splitlines()[:2] == ["basics: 4/4 points, all passed", "trees: 0/4 points, to do"]
    assert text.count("expected") == 1
    assert "\nd: matches" in text
    assert "Total: 4/32 points. Next: fix d." in text
    assert text.isascii()


@pytest.mark.parametrize(
    ("exercises", "advice"),
    [
        ({"a": to_do("basics"), "b": to_do()}, "Next: write a in basics."),
        ({"a": to_do("basics"), "b": passed(), "c": to_do()}, "Next: write c in classifier."),
        ({"a": passed()}, "Every exercise passes."),
        ({}, "Nothing was graded."),
    ],
)
def test_what_to_do_next(exercises, advice):
    assert advice in student_text(exercises)


@pytest.mark.parametrize(
    "text",
    [
        student_text(hostile().exercises),
        failure_text("f", hostile().exercises["train"]),
        exercise_line("f", hostile().exercises["loss_grad"]),
        shown(results(hostile(), ungraded("::error::x", HOSTILE))),
    ],
    ids=["student", "failure", "line", "class"],
)
def test_hostile_text_is_inert_in_terminals_and_logs(text):
    assert "[red]x[/]" in text
    assert "##[" not in text and "section_start:" not in text
    for line in text.split("\n"):
        assert line.isprintable() and not line.lstrip().startswith("::")


def test_class_summary():
    lines = [" ".join(line.split()) for line in shown(small_class()).splitlines()]
    assert lines[:2] == ["Needs attention: 1 not graded", "s005: work.zip is not a zip file."]
    assert "Grades: 4 graded, median 48%, mean 55%" in lines
    assert "s002 7.2/16 lost points: loss_grad" in lines
    assert any(line.startswith("loss_grad #") and line.endswith("25% 1 of 4") for line in lines)
    assert [line for line in lines if " x " in line] == [
        f"2 x loss_grad: {DIAGNOSIS}",
        "1 x sigmoid: Not started",
        "1 x loss_grad: Waiting on sigmoid",
    ]


def test_the_summary_names_doubtful_scores_and_counts_the_unmarked():
    record = small_class()
    record.students[0].flags = ["old.rar was not opened."]
    record.students[1].flags = ["sigmoid: The sandbox refused a thread."]
    record.students.append(awaiting("s006"))
    text = shown(record)
    assert "(s001): old.rar was not opened." in text
    assert "s002: sigmoid: The sandbox refused a thread." in text
    assert "Needs attention: 1 not" in text and "Waiting to be marked: 1 student\n" in text


@pytest.mark.parametrize(
    ("part", "whole", "nearest"),
    [(2, 3, 67), (1, 8, 13), (999, 1000, 99), (1, 999, 1), (4, 4, 100)],
)
def test_rates_are_rounded_but_never_to_all_or_none(part, whole, nearest):
    assert percent(part, whole) == nearest


def test_a_large_class_is_a_distribution():
    text = shown(results(*(student(f"s{n}", {"f": passed(score=n % 2 * 4)}) for n in range(50))))
    assert "s49" not in text
    halves = [line.split()[0] for line in text.splitlines() if line.endswith("25 of 50")]
    assert halves == ["0-9%", "90-100%"]


def test_plain_reports_import_nothing_heavy():
    script = "import sys, grader.reports.platforms; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "grader.reports.terminal" in modules
    assert not {"jinja2", "numpy"} & set(modules)
