"""A results folder made of sample records, and a real desk that serves it."""

import csv
import json
import re
import threading
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import msgspec
from report_samples import awaiting, failed, passed, results, ungraded

from grader.classroom.publishing import republish
from grader.desk.server import Server
from grader.desk.state import handle
from grader.records import Excerpt, Location


def wrong(behaviour, body):
    code = [Excerpt(Location("classifier.py", 1), f"def loss_grad(X, w, y):\n    return {body}")]
    return failed(behaviour=behaviour, code=code)


def sample_class():
    """Out of 13 points. s001 to s003 fail alike, and s001 and s002 wrote the same answer."""
    work = {
        "s001": (r"The step is $-\eta \nabla L$.", wrong("summed", "first")),
        "s002": (r"The step is $-\eta \nabla L$.", wrong("summed", "second")),
        "s003": ("Magic.", wrong("summed", "third")),
        "s004": ("It goes downhill.", wrong("sign", "fourth")),
        "s005": ("It goes downhill.", passed(score=8, max_score=8)),
    }
    students = [awaiting(id, text, {"loss_grad": code}) for id, (text, code) in work.items()]
    broken = ungraded("s006", "No assigned function was found.")
    broken.gradable, broken.max_score = False, 13
    broken.files, broken.texts = ["notes.txt"], {"notes.txt": "def gradient(): return 'misnamed'"}
    return results(*students, broken)


def save(record, folder):
    for student in record.students:
        student.layout = record.layout
    folder.mkdir(exist_ok=True)
    (folder / "results.json").write_bytes(msgspec.json.encode(record))
    republish(folder)
    return folder


def grades(folder, column="score", file="grades.csv"):
    with (folder / file).open(encoding="utf-8-sig", newline="") as sheet:
        return {row["id"]: row[column] for row in csv.DictReader(sheet)}


@contextmanager
def serving(folder, marker="ta1"):
    server = Server(folder, marker, port=0)
    thread = threading.Thread(target=server.serve)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


def fetch(address, form=None, **headers):
    """The status and the body."""
    body = None if form is None else urlencode(form, doseq=True).encode()
    try:
        with urlopen(Request(address, body, headers)) as reply:
            return reply.status, reply.read().decode()
    except HTTPError as refusal:
        with refusal:
            return refusal.code, refusal.read().decode()


def marking_form(server, exercise, id=None, **typed):
    """What the page of one student's answer, or else of the first open group, would send."""
    alone = f"&student={handle(id)}&alone=1" if id else ""
    page = fetch(f"{server.address}mark?exercise={exercise}{alone}")[1]
    members = re.findall(r'name="member" value="(.+?)"', page)
    return {"exercise": exercise, "member": members, "score": "", "comment": ""} | typed


def post(server, action, form):
    return json.loads(fetch(server.address + action, form)[1])
