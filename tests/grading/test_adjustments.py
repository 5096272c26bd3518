"""Adjustments from several files, and marks from the desk's log."""

import pytest
from instructor import RIGHT, SIX

from grader.classroom import marks
from grader.classroom.publishing import republish
from grader.errors import UserError
from grader.records import Adjustment, Decisions, RubricItem, Undo, Written

HEADER = "id,exercise,score,points,reason\n"


@pytest.fixture
def graded(term):
    term.hand_in("class", s001=RIGHT, s002=SIX)
    term.write({"class/s003/work.pdf": "%PDF"})
    term.grade("class")
    return term


def adjust(term, name, *rows):
    term.write({name: HEADER + "\n".join(rows)})
    return term.export(f"--adjustments {name}")


def mark(decision, id="s002", **fields):
    row = Adjustment(id, "", exercise="longest_run", decision=decision, by=decision, **fields)
    return Decisions(adjustments=[row])


def test_files_add_up_and_each_replaces_only_its_own_rows(graded):
    adjust(graded, "one/marks.csv", "s001,,,1,Bonus", "s002,,,1,Bonus")
    adjust(graded, "two/marks.csv", "s002,,,2,Appeal")
    assert graded.scores() == {"s001": 11, "s002": 9, "s003": None}
    said = adjust(graded, "one/marks.csv", "s002,,,0.5,Bonus")
    assert "withdrawn:\n  s001: +1 (Bonus)\n  s002: +1 (Bonus)" in said
    assert "has changed" not in graded.export()
    graded.write({"two/marks.csv": HEADER + "s002,,,3,Appeal"})
    assert "two/marks.csv has changed" in graded.export()
    graded.refuses(graded.export, "--withdraw marks.csv", "does not name one")
    graded.export("--withdraw two/marks.csv")
    assert graded.scores() == {"s001": 10, "s002": 6.5, "s003": None}


def test_a_copied_or_moved_file_is_not_counted_twice(graded):
    adjust(graded, "a.csv", "s001,,,1,Bonus")
    assert "Counted once" in adjust(graded, "copy.csv", "S001,,,1.0,Bonus\xa0")
    assert graded.scores()["s001"] == 11
    assert "same reason" in adjust(graded, "copy.csv", "s001,,,2,Bonus")
    graded.export("--withdraw copy.csv")
    (graded.folder / "a.csv").unlink()
    adjust(graded, "elsewhere/a.csv", "s001,,,3,Bonus")
    assert graded.scores()["s001"] == 13


def test_a_score_and_a_comment_for_one_exercise(graded):
    adjust(graded, "a.csv", "s002,longest_run,3,,Only the empty text", "s001,run_lengths,,,Neat")
    student = graded.student("s002")
    assert (student["raw_score"], student["exercises"]["longest_run"]["score"]) == (9, 3)
    assert graded.scores()["s001"] == 10
    assert "Neat" in (graded.out / "feedback/s001.html").read_text("utf-8")
    graded.write({"b.csv": HEADER + "s002,longest,3,,Why"})
    graded.refuses(graded.export, "--adjustments b.csv", "exercises are: run_lengths, longest_run")


def test_a_mark_outlives_a_new_answer_and_is_flagged(graded):
    assert "Look again" not in adjust(graded, "a.csv", "s002,longest_run,3,,Nearly", "s003,,5,,PDF")
    graded.hand_in("emailed", s002=RIGHT, s003=RIGHT)
    said = graded.grade("emailed --adjustments a.csv")
    assert "Look again at s002" in said and "Look again at s003" in said
    assert graded.scores() == {"s001": 10, "s002": 9, "s003": 5}


def test_a_stated_time_is_questioned_when_other_work_comes(graded):
    graded.write({"a.csv": "id,submitted,reason\ns002,2026-09-19 10:00,By email"})
    graded.export("--adjustments a.csv")
    graded.hand_in("emailed", s002=RIGHT)
    assert "other work has come since s002: handed in 2026-09-19 10:00" in graded.grade("emailed")


def test_ungraded_work_is_scored_whole_or_exercise_by_exercise(graded):
    assert "Waits until every" in adjust(graded, "a.csv", "s003,run_lengths,5,,On paper")
    assert graded.scores()["s003"] is None
    adjust(graded, "b.csv", "s003,longest_run,2,,On paper", "s003,,,1,Bonus")
    assert (graded.student("s003")["status"], graded.column("score")["s003"]) == ("graded", "8")
    graded.export("--withdraw a.csv")
    assert graded.student("s003")["status"] == "needs_attention"


def test_someone_on_the_roster_who_handed_in_nothing_can_be_given_a_score(graded):
    assert "s004 has an adjustment but is not in" in adjust(graded, "a.csv", "s004,,7,,On paper")
    graded.write({"book.csv": "id,grade\ns001,\ns002,\ns003,\ns004,\ns005,\n"})
    graded.export("--gradebook book.csv")
    graded.grade("class")
    assert list(graded.column("grade", "book-graded.csv").values()) == ["10", "6", "", "7", ""]
    assert [each["id"] for each in graded.results()["absent"]] == ["s005"]
    assert "Look again" not in graded.export()
    graded.export("--withdraw a.csv")
    assert "s004" not in graded.scores() and not (graded.out / "feedback/s004.html").exists()
    graded.export("--adjustments a.csv")
    graded.hand_in("emailed", s004=RIGHT)
    assert "Look again at s004" in graded.grade("emailed")


@pytest.mark.parametrize("exercise", ["", "longest_run"])
def test_two_scores_for_one_thing_are_a_conflict(graded, exercise):
    adjust(graded, "a.csv", f"s002,{exercise},2,,Harsh")
    said = adjust(graded, "b.csv", f"s002,{exercise},3,,Kind")
    assert "Marks disagree: a.csv has" in said and "b.csv has" in said
    assert (graded.student("s002")["status"], graded.column("score")["s002"]) == ("unmarked", "")
    adjust(graded, "a.csv", f"s002,{exercise},3,,Agreed")
    assert graded.scores()["s002"] == (9 if exercise else 3)
    assert graded.student("s002")["notes"] == []


def test_a_written_answer_keeps_the_score_blank_until_it_has_one(graded):
    scorer = marks.load(graded.out)
    student = scorer.results.students[1]
    answer = student.exercises["longest_run"]
    answer.status, answer.written = "unmarked", Written(text="Because.")
    scorer.add(mark("bonus", points=1))
    assert (student.status, student.score) == ("unmarked", None)
    assert scorer.add(mark("a", score=1.5)) == [student]
    assert (student.status, student.score, answer.status) == ("graded", 8.5, "failed")


def test_the_desks_decisions_replace_undo_and_merge(graded):
    def score_after(decisions):
        marks.append(graded.out, decisions)
        republish(graded.out)
        return graded.scores()["s002"]

    def item(decision, points, replaces=()):
        about = {"id": "i", "exercise": "longest_run", "text": "Nearly", "points": points}
        return Decisions(rubric=[RubricItem(**about, decision=decision, replaces=[*replaces])])

    assert score_after(mark("a", score=1)) == 7
    assert score_after(mark("b", rubric=["i"], replaces=["a"])) is None
    assert score_after(item("i1", 2)) == 8
    assert score_after(item("i2", 9, ["i1"])) == 10
    assert score_after(item("i3", 3, ["i1"])) is None
    assert score_after(Decisions(undos=[Undo(undoes="i2", decision="u1")])) == 9
    assert score_after(Decisions(undos=[Undo(undoes="b", decision="u2")])) == 7
    assert score_after(Decisions(undos=[Undo(undoes="u2", decision="u3")])) == 9

    graded.write({"theirs/marks.jsonl": (graded.out / marks.FILE).read_bytes()})
    marks.append(graded.folder / "theirs", mark("c", "s001", points=-1))
    assert "1 of 3 marks are new" in graded.export("--adjustments theirs/marks.jsonl")
    graded.grade("class --adjustments theirs/marks.jsonl")
    assert graded.scores() == {"s001": 9, "s002": 9, "s003": None}


def test_a_log_that_was_cut_short_loses_only_its_last_line(tmp_path):
    log = tmp_path / marks.FILE
    marks.append(tmp_path, mark("a"))
    whole = log.read_bytes()
    for tail, kept in [(whole[:30], "a"), (whole.strip(), "aa")]:
        log.write_bytes(whole + tail)
        assert [row.decision for row in marks.logged(tmp_path).adjustments] == [*kept]
        marks.append(tmp_path, mark("b"))
        assert [row.decision for row in marks.logged(tmp_path).adjustments] == [*kept, "b"]
    log.write_bytes(whole[:30] + b"\n" + whole)
    with pytest.raises(UserError, match="line 1"):
        marks.logged(tmp_path)


def test_a_log_that_was_sent_is_read_whole_or_refused(tmp_path):
    log = tmp_path / marks.FILE
    for decision in "ab":
        marks.append(tmp_path, mark(decision))
    whole = log.read_bytes()
    log.write_bytes(whole.replace(b"\n", b"\r"))
    assert [row.decision for row in marks.read(log).adjustments] == ["a", "b"]
    log.write_bytes(whole[:-30])
    with pytest.raises(UserError, match="line 2"):
        marks.read(log)
