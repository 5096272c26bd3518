"""Random terms of batches, adjustments, exports and regrades, against a model of the rules."""

import random
import re
import shutil

import pytest
from instructor import EIGHT, RIGHT, SIX

IDS = ["s001", "s002", "s003", "s004"]
# What each answer earns for run_lengths and for longest_run. The last cannot be graded.
ANSWERS = {RIGHT: (6, 4), SIX: (6, 0), EIGHT: (4, 4), "": None}
STEPS = 30


class Model:
    """What the instructor has done, and the scores that must follow."""

    def __init__(self):
        self.work, self.seen, self.files, self.penalty = {}, set(), {}, 0

    def receive(self, batch):
        for id, answer in batch.items():
            is_new = (id, answer) not in self.seen
            self.seen.add((id, answer))
            if is_new and (answer or id not in self.work):
                self.work[id] = answer

    def score(self, id):
        rows = [row for rows in self.files.values() for row in rows if row["id"] == id]

        def values(column, exercise=""):
            return [r[column] for r in rows if column in r and r.get("exercise", "") == exercise]

        earned, marked = ANSWERS[self.work[id]], set(values("score", "longest_run"))
        if values("score"):
            candidates = set(values("score"))
        else:
            candidates = {earned[0] + mark for mark in marked or {earned[1]}} if earned else set()
        days = {int(time[8:10]) - 19 for time in values("submitted")} or {0}
        if len(candidates) != 1 or (len(days) > 1 and self.penalty):
            return None
        kept = candidates.pop() * (1 - days.pop() * self.penalty / 100)
        return round(max(0, kept + sum(values("points"))), 2)


def random_rows(chance, name):
    choices = [
        {"points": chance.choice([-2, 0.5, 1])},
        {"points": chance.choice([-2, 0.5, 1])},
        {"score": chance.choice([3, 7])},
        {"score": chance.choice([1, 2]), "exercise": "longest_run"},
        {"submitted": f"2026-09-{chance.choice([19, 21])} 12:00"},
    ]
    return [{"id": id, "reason": name, **chance.choice(choices)} for id in chance.sample(IDS, 2)]


def as_csv(rows):
    columns = ["id", "reason", "points", "score", "exercise", "submitted"]
    lines = [columns, *([str(row.get(column, "")) for column in columns] for row in rows)]
    return "\n".join(map(",".join, lines))


@pytest.mark.parametrize("seed", range(4))
def test_no_grade_is_lost_doubled_or_moved_unsaid(term, seed):
    chance, model, batches = random.Random(seed), Model(), []
    before, pages = {}, {}
    for step in range(STEPS):
        action = chance.choice(["batch", "rerun", "copy", "export", "export"]) if step else "batch"
        options, touched = [], set()
        if not step:
            options.append("--kata runs --due 2026-09-19")
        if chance.random() < 0.5:
            name = chance.choice(["a.csv", "b.csv", "other/a.csv"])
            rows = random_rows(chance, name)
            touched |= {row["id"] for row in rows + model.files.get(name, [])}
            model.files[name] = rows
            term.write({name: as_csv(rows)})
            options.append(f"--adjustments {name}")
        elif model.files and chance.random() < 0.3:
            name = chance.choice(sorted(model.files))
            touched |= {row["id"] for row in model.files.pop(name)}
            options.append(f"--withdraw {name}")
        if chance.random() < 0.2:
            model.penalty, touched = chance.choice([0, 10, 25]), set(IDS)
            options.append(f"--late-penalty {model.penalty}%")

        if action == "batch":
            batch = {id: chance.choice(list(ANSWERS)) for id in chance.sample(IDS, 2)}
            batch |= {} if step else {"s001": RIGHT}
            for id, answer in batch.items():
                term.write({f"batch{step}/{id}/{'runs.py' if answer else 'a.pdf'}": answer})
            model.receive(batch)
            batches.append(download := f"batch{step}")
            touched |= batch.keys()
        elif action == "rerun":
            download = chance.choice(batches)
        elif action == "copy":
            shutil.copytree(chance.choice(batches), download := f"copy{step}")
        line = " ".join(options)
        said = term.export(line) if action == "export" else term.grade(f"{download} {line}")

        scores = term.scores()
        assert scores == {id: model.score(id) for id in model.work}, step
        listed = set(re.findall(r"^  (s00\d): .* -> ", said, re.MULTILINE))
        assert listed >= {id for id in before if before[id] != scores[id]}
        assert listed <= touched
        as_text = {id: "" if score is None else f"{score:g}" for id, score in scores.items()}
        assert term.column("score") == as_text
        new_pages = {id: (term.out / f"feedback/{id}.html").read_bytes() for id in scores}
        assert all(new_pages[id] == pages[id] for id in pages.keys() - touched)
        before, pages = scores, new_pages
