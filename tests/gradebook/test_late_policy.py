"""Due dates, adjustments and final scores."""

import copy
from datetime import UTC, datetime, timedelta

import pytest

from grader.gradebook.adjustments import row_digest
from grader.gradebook.dates import parse_time
from grader.gradebook.policy import Scorer
from grader.gradebook.remarks import remarks
from grader.records import Adjustment, ExerciseResult, Policy, Results, StudentResult

DUE = datetime(2026, 9, 20, 17)


def student(id="s1", raw=40, **fields):
    status = "needs_attention" if raw is None else "graded"
    exercises = {"all": ExerciseResult("failed", raw, 40, "", None, "kata")} if raw else {}
    return StudentResult(id, status, raw, 40, exercises=exercises, gradable=bool(raw), **fields)


def apply_policy(results):
    scorer = Scorer(results)
    scorer.score_all()
    return remarks(scorer)


def applied(students, *adjustments, due=DUE, penalty=10, layout="plain"):
    for row in adjustments:
        row.decision = row_digest(row)
    for each in students:
        each.layout = each.layout or layout
    policy = Policy(due=due, late_penalty=penalty, adjustments=list(adjustments))
    about = {"seed": 1, "version": "", "course": "", "katas": [], "sandbox": "none"}
    results = Results(**about, layout=layout, policy=policy, students=students)
    warnings = apply_policy(results)
    once = copy.deepcopy(results)
    assert (apply_policy(results), results) == (warnings, once)
    for each in students:
        if each.score is not None:
            total = each.raw_score + sum(change.points for change in each.changes)
            assert each.score == pytest.approx(total)
    return " ".join(warnings)


@pytest.mark.parametrize(
    ("minutes", "score"), [(-1, 35), (0.5, 35), (1, 31.5), (1440, 31.5), (1441, 28), (10**5, 0)]
)
def test_each_day_begun_costs_the_penalty(minutes, score):
    late = student(raw=35, submitted=DUE + timedelta(minutes=minutes))
    assert applied([late]) == ""
    assert (late.score, type(late.score), late.raw_score) == (score, type(score), 35)


def test_extensions_and_excuses():
    students = [student(id, submitted=DUE + timedelta(days=3)) for id in "abc"]
    warnings = applied(
        students,
        Adjustment("A", "Ill", due=DUE + timedelta(days=2)),
        Adjustment("b", "Outage", excuse_late=True),
        Adjustment("c", "Typo", due=DUE - timedelta(days=9)),
    )
    assert [each.score for each in students] == [36, 40, 28]
    changes = [(change.points, change.reason) for change in students[0].changes]
    assert changes == [(-4, "1 day late: 10%"), (0, "Ill")]
    assert "c's extension ends before" in warnings


def test_the_canvas_flag_is_one_day_and_cannot_settle_an_extension():
    students = [student(id, late=id != "c") for id in "abcde"]
    later = DUE + timedelta(days=2)
    warnings = applied(
        students,
        *(Adjustment(id, "Ill", due=later) for id in "bcde"),
        Adjustment("d", "From Canvas", submitted=later + timedelta(hours=25)),
        Adjustment("e", "Met it", excuse_late=True),
        due=None,
        layout="Canvas",
    )
    assert [each.score for each in students] == [36, None, 40, 32, 40]
    assert students[1].status == "needs_attention" and "not known" in students[1].notes[0]
    assert "b has no score yet. Canvas says only that it was late" in warnings


@pytest.mark.parametrize(("layout", "time"), [("Canvas", None), ("Blackboard", DUE)])
def test_work_that_came_without_a_time_is_asked_about(layout, time):
    students = [student("a", submitted=time), student("b", layout="plain")]
    assert "b has no score yet" in applied(students, layout=layout)
    assert [each.score for each in students] == [40, None]
    applied(students, layout=layout, penalty=0)
    assert (students[1].score, students[1].notes) == (40, [])
    applied(students, Adjustment("b", "Email", submitted=DUE + timedelta(hours=1)), layout=layout)
    assert students[1].score == 36


def test_one_stated_time_leaves_a_class_without_times_alone():
    students = [student("a"), student("b")]
    applied(students, Adjustment("b", "Email", submitted=DUE + timedelta(hours=1)))
    assert [each.score for each in students] == [40, 36]


@pytest.mark.parametrize(("due", "score"), [("2026-09-20", 36), ("2026-09-20 17:00", None)])
def test_a_date_alone_does_only_where_the_hour_cannot_matter(due, score):
    late = student()
    applied(
        [late], Adjustment("s1", "Email", submitted=parse_time("2026-09-21")), due=parse_time(due)
    )
    assert late.score == score


def test_times_that_disagree_are_not_chosen_between():
    late = student()
    rows = [Adjustment("s1", "Email", submitted=DUE + timedelta(days=days)) for days in (0, 2)]
    assert "The times disagree" in applied([late], *rows)
    assert late.score is None


def test_zones_are_compared_exactly_and_an_extension_takes_the_deadlines():
    due = parse_time("2026-09-20 23:59 -04:00")
    times = ["2026-09-21 03:59Z", "2026-09-21 04:00Z", "2026-09-22 03:00Z"]
    students = [student(id, submitted=parse_time(t)) for id, t in zip("abc", times, strict=True)]
    applied(students, Adjustment("c", "Ill", due=parse_time("2026-09-21")), due=due)
    assert [each.score for each in students] == [40, 36, 40]


def test_a_set_score_takes_the_penalty_and_the_points():
    students = [
        student(id, raw, submitted=DUE + timedelta(hours=1)) for id, raw in [("a", 7), ("b", None)]
    ]
    rows = [Adjustment(id, "By hand", score=30) for id in "ab"]
    warnings = applied(students, *rows, Adjustment("b", "Bonus", 2))
    assert [(each.status, each.score) for each in students] == [("graded", 27), ("graded", 29)]
    assert "The late penalty is taken from this too" in warnings


def test_manual_points():
    students = [student("a"), student("b", 3), student("c", None)]
    points = [("a", 0.1), ("a", 0.2), ("b", -5), ("c", 2), ("z", 1)]
    adjustments = [Adjustment(id, "Why", amount) for id, amount in points]
    warnings = applied(students, *adjustments, due=None, penalty=0)
    assert [each.score for each in students] == [40.3, 0, None]
    assert "c needs attention, so +2 points wait" in warnings
    assert "z has an adjustment but is not in the class" in warnings


def test_a_policy_with_no_effect_is_pointed_out():
    timed = student(submitted=DUE)
    assert "has no times" in applied([student()])
    assert "no due date" in applied([timed], due=None)
    assert "no late penalty" in applied([timed], penalty=0)
    assert "zone is ignored" in applied([timed], due=DUE.replace(tzinfo=UTC))
