"""The marking desk's log: a line of JSON for each decision, only ever added to.

It needs no lock, so marking goes on during a regrade. A marker who works on a copy of the results
folder sends this file back.
"""

import os
from codecs import BOM_UTF8
from pathlib import Path

import msgspec

from grader.classroom.store import read_results, require_results
from grader.errors import UserError
from grader.gradebook.absentees import absentees
from grader.gradebook.policy import Scorer
from grader.records import Decisions

FILE = "marks.jsonl"
LINE = msgspec.json.Decoder(Decisions)


def is_log(path: Path) -> bool:
    return path.suffix.lower() == Path(FILE).suffix


def append(folder: Path, decisions: Decisions) -> None:
    """Returns once the decisions are on the disk."""
    with (folder / FILE).open("a+b") as log:
        log.seek(max(log.tell() - 1, 0))
        opening = b""
        if log.read(1) not in (b"", b"\n"):
            log.seek(0)
            data = log.read()
            last = data.rpartition(b"\n")[2]
            if _is_cut_short(last):
                log.truncate(len(data) - len(last))
            else:
                opening = b"\n"
        log.write(opening + msgspec.json.encode(decisions) + b"\n")
        log.flush()
        os.fsync(log.fileno())


def read(path: Path, *, is_being_written: bool = False) -> Decisions:
    """If the log `is_being_written`, half a last line is a decision that was never confirmed."""
    try:
        lines = path.read_bytes().removeprefix(BOM_UTF8).splitlines()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if is_being_written and lines and _is_cut_short(lines[-1]):
        lines.pop()
    found = Decisions()
    for number, line in enumerate(lines, 1):
        try:
            decisions = LINE.decode(line) if line.strip() else Decisions()
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UserError(f"{path}, line {number} is not the marking desk's: {error}.") from error
        found.adjustments += decisions.adjustments
        found.rubric += decisions.rubric
        found.undos += decisions.undos
    return found


def logged(folder: Path) -> Decisions:
    path = folder / FILE
    return read(path, is_being_written=True) if path.exists() else Decisions()


def load(folder: Path) -> Scorer:
    """The folder's results, scored with every decision in its log."""
    require_results(folder)
    results = read_results(folder)
    assert results is not None
    scorer = Scorer(results, absentees(results))
    scorer.ledger.add(logged(folder))
    scorer.score_all()
    return scorer


def _is_cut_short(line: bytes) -> bool:
    try:
        LINE.decode(line)
    except (msgspec.DecodeError, UnicodeError):
        return line.startswith(b"{")
    return False
