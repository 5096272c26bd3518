"""An instructor's folder in which commands run in this process, for tests that need many."""

import pytest
from instructor import Term

from grader.classroom.run import SOLUTIONS, STUDENT
from grader.classroom.store import Store

VERDICTS = {}


def is_verdict(key):
    return key == SOLUTIONS or key.startswith(STUDENT)


@pytest.fixture
def term(tmp_path, monkeypatch, capsys):
    """Its journal is shared with the other tests', so each distinct answer is run only once."""
    get, put = Store.get, Store.put

    def shared_get(store, key, fingerprint=b""):
        return VERDICTS.get(fingerprint) if is_verdict(key) else get(store, key, fingerprint)

    def shared_put(store, key, value, fingerprint=b""):
        if is_verdict(key):
            VERDICTS[fingerprint] = value
        put(store, key, value, fingerprint)

    monkeypatch.setattr(Store, "get", shared_get)
    monkeypatch.setattr(Store, "put", shared_put)
    monkeypatch.chdir(tmp_path)
    return Term(tmp_path, capsys)
