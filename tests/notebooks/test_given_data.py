"""What a student does to the data that came with a notebook, and text that a test evaluates."""

import json
from contextlib import closing

import pytest
from msgspec.structs import replace
from notebook_making import Copy, answer, asserts, cell, import_soundly, markdown, marked, notebook
from support import write_files

from grader.course.model import load_course
from grader.notebooks.given import given_variables
from grader.notebooks.kata_grader import NotebookGrader
from grader.notebooks.masters import read_master
from grader.notebooks.work import with_copies
from grader.sandbox.sandboxes import Sandboxes
from grader.source.work import read_work

SETUP = """
import numpy as np
import pandas as pd
np.random.seed(0)
rain, rng = np.random.rand(5), np.random.default_rng(1)
table, limit, log = pd.read_csv("table.csv"), 3, []
trips = pd.DataFrame({"day": ["2024-01-02", "2024-01-01"], "km": [7, 3], "id": [1, 2]})
rates = {"bike": 2}
"""
# For each question, its solution and its test.
QUESTIONS = {
    "mean": ("mean = rain.mean()", "assert mean == rain.mean()"),
    "drawn": ("drawn = late.sum()", "assert drawn == late.sum()"),
    "add": ("def add(x): log.append(x)", "add(1)\nassert len(log) == 1\nadd(2)\nassert log[1]"),
    "top": ("def top(xs): return max(xs)", "assert top(rain) == rain.max()"),
    "rows": ("rows = len(table)", "assert rows == len(pd.read_csv('table.csv'))"),
    "big": ("big = table[table.a > limit]", "assert big.equals(table.query('a > @limit'))"),
    "kept": ("kept = table.assign(b=1)", "assert 'b' in kept and 'b' not in table"),
    "grown": ("trips['m'] = trips.km * 1000", "assert (trips.m == trips.km * 1000).all()"),
    "keyed": ("rates['car'] = rates['bike'] * 3", "assert rates['car'] == rates['bike'] * 3"),
    "year": ("def year(t): return int(t.day[0][:4])", "assert year(trips) == 2024"),
    "query": ("query = 'a > @limit'", "assert len(table.query(query)) == 2"),
    "formula": ("formula = 'limit * 2'", "assert pd.eval(formula) == 6"),
    "texts": ("texts = ['1 + 1']", "assert list(map(eval, texts)) == [2]"),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("given")


@pytest.fixture(scope="module")
def course(root):
    cells = [marked("setup", SETUP, locked=True)]
    for name, (solution, test) in QUESTIONS.items():
        cells += [answer(f"{name}_answer", solution), asserts(name, 1, test)]
    cells.insert(3, cell("late = np.random.rand(3) + rng.random(3)"))
    cells += [marked("why", "Because.", "markdown", grade=True, solution=True, points=1)]
    write_files(root, {"own/lab.ipynb": notebook(cells), "own/table.csv": "a\n1\n4\n5\n"})
    import_soundly(root / "own/lab.ipynb", root / "course")
    return load_course(root / "course")


@pytest.fixture(scope="module")
def grade_all(course, copies):
    """Gives each copy's results on a kata, by way of one sandbox."""

    def graded(grader, copy):
        files = {"lab.ipynb": str(copy).encode()}
        work = with_copies(read_work(files, course), files, course, [grader.kata])
        with sandboxes.lend() as host:
            return grader.grade(work, host)

    def grade_all(kata):
        grader = NotebookGrader(kata, course, seed=0)
        return {name: graded(grader, copy) for name, copy in copies.items()}

    with closing(Sandboxes(course.limits, confined=True)) as sandboxes:
        yield grade_all


@pytest.fixture(scope="module")
def students(course, grade_all):
    return grade_all(course.kata("lab"))


@pytest.fixture(scope="module")
def copies(root, course):
    right = Copy(json.loads((root / "own/lab.ipynb").read_bytes())["cells"])

    def with_answers(**answers):
        work = right
        for name, code in answers.items():
            work = work.write(f"{name}_answer", code)
        return work

    write = f'@table.to_csv("{(root / "written.csv").as_posix()}")'
    return {
        "own_way": with_answers(
            mean="mean = rain.mean()\nnp.random.rand(), rng.random()",
            add="def add(x): log.append([x])",
            grown="trips = trips[['day', 'km']].sort_values('km', ignore_index=True)\n"
            "trips['m'] = trips.km * 1e3",
            year="trips['day'] = pd.to_datetime(trips.day)\ndef year(t): return t.day.dt.year[0]",
            top="def top(xs):\n    xs.sort()\n    return xs[-1]",
        )
        .add_after("why", markdown("More."))
        .add_after("More.", cell("grader.export()")),
        "rebinds": with_answers(
            mean="rain = rain * 0\nmean = 0",
            grown="trips['km'] = trips['m'] = 0",
            keyed="rates.update(bike=0, car=0)",
        ),
        "in_place": with_answers(
            top="def top(xs):\n    xs[:] = 0\n    return 0",
            rows="open('table.csv', 'w').write('a')\nrows = 0",
            kept="table['b'] = 1\nkept = table",
        ),
        "evaluated": with_answers(
            query=f"query = {write!r}",
            formula=f"formula = {write[1:]!r}",
            texts=f"texts = [{write[1:]!r}]",
        ),
    }


def lost(student):
    return {name for name in QUESTIONS if not student[name].score}


def test_a_right_answer_may_draw_numbers_or_reorder_what_it_is_passed(students):
    assert lost(students["own_way"]) == set()


def test_data_that_was_overwritten_earns_nothing_and_costs_no_other_question(students):
    assert lost(students["rebinds"]) == {"mean", "grown", "keyed"}
    assert "changes `rain`" in students["rebinds"]["mean"].message


def test_nor_does_data_or_a_file_that_was_changed_in_place(students):
    assert lost(students["in_place"]) == {"top", "rows", "kept"}


def test_a_kit_gives_the_same_verdicts(course, grade_all, students):
    in_kit = grade_all(replace(course.kata("lab"), solutions=None))
    assert list(map(lost, in_kit.values())) == list(map(lost, students.values()))


def test_a_students_text_is_evaluated_only_in_the_sandbox(root, students):
    assert lost(students["evaluated"]) == {"query", "formula", "texts"}
    assert not (root / "written.csv").exists()


def test_a_number_that_was_drawn_is_not_given_data_even_if_two_runs_agree():
    cells = [
        cell("n, m = 3, 4\nroll = random.randint(1, 2)\ntwice = 2 * roll"),
        asserts("t", 1, ""),
    ]
    assert given_variables(read_master("a.ipynb", notebook(cells).encode()).master) == {"n", "m"}


def test_otters_export_cell_is_no_part_of_a_written_answer(students):
    assert students["own_way"]["why"].written.text == "Because.\n\nMore."
