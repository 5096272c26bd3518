"""100 right but messy submissions, model-written from the lesson and the stub alone."""

import json
import tomllib
from pathlib import Path

import pytest
from small_course import SMALL
from support import grade, lost

FOLDER = Path(__file__).with_name("messy")
PARTS = tomllib.loads((FOLDER / "parts.toml").read_text("utf-8"))
SUBMISSIONS = tomllib.loads((FOLDER / "submissions.toml").read_text("utf-8"))


def expanded(text):
    """A line `@@name` stands for that part."""
    lines = text.split("\n")
    return "\n".join(PARTS[s[2:]].rstrip("\n") if s.startswith("@@") else s for s in lines)


def cell(written):
    kind = next(kind for kind in ("code", "markdown", "raw") if kind in written)
    source = expanded(written[kind])
    return {"cell_type": kind, "source": source, "execution_count": written.get("count")}


def content(body):
    if isinstance(body, str):
        return expanded(body)
    return json.dumps({"cells": [cell(each) for each in body], "nbformat": 4}, ensure_ascii=False)


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    files = {
        f"{id}/{name}": content(body).encode(submission.get("encodings", {}).get(name, "utf-8"))
        for id, submission in SUBMISSIONS.items()
        for name, body in submission["files"].items()
    }
    return grade(tmp_path_factory.mktemp("blind"), files, *SMALL)


@pytest.mark.parametrize("id", SUBMISSIONS)
def test_it_loses_no_point_and_needs_no_carried_credit(students, id):
    assert lost(students[id]) == {}, SUBMISSIONS[id]["what"]
    assert not any(result.get("carried") for result in students[id]["exercises"].values())
