"""The desk over HTTP: whom it answers, what it refuses, and how it sorts answers."""

from urllib.parse import urlsplit

import pytest
from desk_support import fetch, grades, marking_form, post, sample_class, save, serving, wrong
from report_samples import failed, passed, results, student, to_do

from grader.classroom import marks
from grader.classroom.changes import Changes
from grader.classroom.publishing import export
from grader.classroom.store import open_store
from grader.desk.groups import Answers, Grouping
from grader.desk.identical import identical_submissions
from grader.desk.server import Server
from grader.desk.state import handle
from grader.errors import UserError
from grader.records import Adjustment, Excerpt, Location


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save(sample_class(), tmp_path_factory.mktemp("out"))


@pytest.fixture(scope="module")
def desk(folder):
    """One that is only ever refused, so that its log stays empty."""
    with serving(folder) as server:
        yield server
    assert not (folder / marks.FILE).exists()


def test_only_its_own_address_host_and_origin_are_answered(desk):
    address = urlsplit(desk.address)
    origin, form = f"http://{address.netloc}", marking_form(desk, "why", score="1")
    assert address.hostname == "127.0.0.1"
    assert fetch(desk.address, Origin=origin)[0] == 200
    assert fetch(desk.address, Host="localhost:8000")[0] == 200
    refused = [
        fetch(f"{origin}/"),
        fetch(f"{origin}/%C3%A9/"),
        fetch(desk.address[:-2] + "/"),
        fetch(f"{origin}/save_mark", form),
        fetch(desk.address, Host="other.example"),
        fetch(desk.address, Host="127.0.0.1.other.example"),
        fetch(desk.address + "save_mark", form, Origin="http://127.0.0.1:1"),
        fetch(desk.address + "save_mark", form, Origin="null"),
    ]
    assert {status for status, _ in refused} == {403}
    assert not any(address.path[1:-1] in body for _, body in refused)


def test_the_address_that_a_browser_is_started_with_works_once(desk):
    assert [fetch(desk.address_for_launch)[0] for _ in range(2)] == [200, 403]


def test_a_port_that_is_taken_and_a_folder_with_no_results(desk, folder, tmp_path):
    with pytest.raises(UserError, match="already in use"):
        Server(folder, "ta1", urlsplit(desk.address).port)
    with pytest.raises(UserError, match=r"no results\.json"):
        Server(tmp_path, "ta1", 0)


@pytest.mark.parametrize("score", ["55", "-1", "nan", "inf", "1,5", "five"])
def test_points_that_cannot_be_meant_are_refused(desk, score):
    reply = post(desk, "save_mark", marking_form(desk, "why", score=score))
    assert f"from 0 to 5, such as 1.5, and not “{score}”" in reply["problem"]


def test_other_refusals_name_their_cause(desk):
    form = marking_form(desk, "why", score="1")
    change = {"student": form["member"][0].split()[0], "kind": "due", "reason": "Ill"}
    for action, sent, cause in [
        ("save_mark", form | {"member": []}, "Nobody is ticked"),
        ("save_mark", form | {"member": "x y"}, "not in the class"),
        ("save_mark", form | {"item": "gone"}, "has been removed"),
        ("save_mark", form | {"exercise": "other"}, "not among"),
        ("save_item", {"exercise": "why", "points": "1", "text": " "}, "needs words"),
        ("save_change", change | {"value": "01/02/2027"}, "could be"),
        ("save_change", change | {"value": "2027-02-01", "reason": ""}, "Give a reason"),
        ("undo", {"decision": "x"}, "no such decision"),
    ]:
        assert cause in post(desk, action, sent)["problem"]


def test_marking_goes_on_while_a_regrade_holds_the_folder(tmp_path):
    save(sample_class(), tmp_path)
    with serving(tmp_path) as server, open_store(tmp_path):
        assert "go" in post(server, "save_mark", marking_form(server, "loss_grad", score="2"))
    assert grades(tmp_path, "loss_grad")["s001"] == "2"


def test_a_mark_made_on_a_page_from_before_a_regrade_is_flagged(tmp_path):
    record = sample_class()
    with serving(save(record, tmp_path)) as server:
        form = marking_form(server, "loss_grad", score="2")
        record.students[0].exercises["loss_grad"] = wrong("other", "changed")
        save(record, tmp_path)
        next_page = post(server, "save_mark", form)["go"].rpartition("/")[2]
        assert "changed since it was marked" in fetch(server.address + next_page)[1]
    assert [id for id, flags in grades(tmp_path, "flags").items() if flags] == ["s001"]


def test_undo_and_redo_and_an_item_in_use_stays(tmp_path):
    with serving(save(sample_class(), tmp_path)) as server:
        post(server, "save_item", {"exercise": "loss_grad", "points": "3", "text": "Nearly"})
        (item,) = marks.logged(tmp_path).rubric
        post(server, "save_mark", marking_form(server, "loss_grad", item=item.id))
        mark = {"decision": marks.logged(tmp_path).adjustments[0].decision}
        assert "part of some marks" in post(server, "undo", {"decision": item.decision})["problem"]
        assert post(server, "undo", mark) == {}
        assert "undone already" in post(server, "undo", mark)["problem"]
        assert post(server, "undo", {"decision": item.decision}) == {}
        assert "Redo the item first" in post(server, "redo", mark)["problem"]
        assert post(server, "redo", {"decision": item.decision}) == {}
        assert post(server, "redo", mark) == {}
    assert grades(tmp_path, "loss_grad")["s001"] == "3"


def test_a_mark_from_an_adjustments_file_is_the_forms_starting_point(tmp_path):
    record = sample_class()
    record.policy.adjustments = [
        Adjustment("s004", "Close", points=2, exercise="loss_grad", decision="a", source="a.csv")
    ]
    with serving(save(record, tmp_path)) as server:
        page = fetch(f"{server.address}mark?exercise=loss_grad&student={handle('s004')}")[1]
    assert 'name="seen" value="a"' in page and 'value="2" data-key="p"' in page


def test_groups_come_largest_first_and_never_mix_automatic_scores():
    work = [
        *[passed()] * 5,
        *[to_do()] * 4,
        failed(behaviour="b"),
        *[failed(behaviour="a")] * 3,
        *[failed(behaviour="a", score=2)] * 2,
    ]
    answers = Answers("f", [student(str(n), {"f": result}) for n, result in enumerate(work)])
    sizes = {by: [len(group.members) for group in answers.groups(by)] for by in Grouping}
    assert sizes[Grouping.OUTPUTS] == [3, 2, 1, 4, 5]
    assert sizes[Grouping.CHECK] == [4, 2, 4, 5]
    assert sizes[Grouping.NONE] == [1] * 15


def test_only_long_and_unusual_code_is_listed_as_identical():
    usual = "\n".join(f"    step_{n} = the_usual_way_to_write_it({n})" for n in range(12))
    unusual = "\n".join(f"    # my own thought, number {n}, at some length" for n in range(12))
    codes = {f"u{n}": f"{usual}\n    return {n}" for n in range(20)}
    codes |= {"chance": codes["u0"], "a": usual + unusual, "b": usual + unusual}
    students = [
        student(id, {"f": passed(code=[Excerpt(Location(f"{id}.py", 1), code)])})
        for id, code in codes.items()
    ]
    assert [[each.id for each in same] for same in identical_submissions(students)] == [["a", "b"]]
    for each in students:
        each.exercises["g"] = passed(code=[])
    assert identical_submissions(students) == []


def test_someone_who_handed_in_nothing_can_be_given_a_score(tmp_path):
    book = tmp_path / "book.csv"
    book.write_text("id,grade\ns001,\ns002,\ns003,\n")
    folder = save(
        results(student("s001", {"loss": passed(score=8, max_score=8)})), tmp_path / "out"
    )
    export(folder, Changes(gradebook=book))
    form = {"student": handle("s002"), "work": "nothing", "kind": "score", "reason": "Oral exam"}
    with serving(folder) as server:
        assert f"student={handle('s002')}" in fetch(server.address)[1]
        assert post(server, "save_change", form | {"value": "5"}) == {}
        page = fetch(f"{server.address}student?student={handle('s002')}")[1]
        assert "<b>5</b> of 8 points" in page and "handed in nothing" in page
    assert grades(folder, "grade", "book-graded.csv") == {"s001": "8", "s002": "5", "s003": ""}
    with serving(folder) as server:
        post(server, "undo", {"decision": marks.logged(folder).adjustments[0].decision})
    assert grades(folder, "grade", "book-graded.csv") == {"s001": "8", "s002": "", "s003": ""}
    assert list(grades(folder)) == ["s001"]


def test_an_assistant_who_lacks_the_gradebook_is_only_told_so(tmp_path):
    record = sample_class()
    record.assignment.gradebook.path = str(tmp_path / "elsewhere/roster.csv")
    folder = save(record, tmp_path / "out")
    with serving(folder) as desk:
        post(desk, "save_mark", marking_form(desk, "why", "s005", score="5"))
    assert not desk.publisher.problem and "roster.csv is not here" in desk.desk.notice
    assert grades(folder)["s005"] == "13"
