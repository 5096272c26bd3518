"""Tells one student's files from several students'.

`fit.py` and `plot.py` do different things. `ab.py` and `cd.py` are *rivals* if both define `loss`:
they are named for different owners, and answer the same exercises.
"""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath

from grader.course.limits import MB
from grader.intake.names import code_name, is_zip
from grader.intake.part import Part
from grader.intake.plain import names_in
from grader.intake.tree import UNREADABLE, Entry

ANSWERED = re.compile(
    rb"""(?: \bdef[ ](?!main\b|__) | "grade_id":[ ]?" | grader\.check\(\\" ) ([\w-]+)""", re.VERBOSE
)
"""The name of a function, or of a question in nbgrader's or Otter's notebook."""
WORD = re.compile(r"[^\W\d_]+\d*|\d+")
WORK_WORD = re.compile(
    r"""(?:my)?(?:
        old(?:er)? | new(?:er)? | first | second | third | one | two | latest | last | final
      | draft | backup | copy | attempt | try | version | v | fix(?:ed)? | updated | original | orig
      | good | bad | right | wrong | correct | broken | scratch | untitled | tmp | temp | other
      | work | homework | hw | lab | assignment | exercise | kata | problem | question | q | part
      | task | solution | sol | answer | submission | submit | code | script | notebook | main | src
      | kit | starter | stub | template | helper | util | test | data | model | my | mine | of
    )s?\d* | [^\W\d] | \d\d?""",
    re.VERBOSE,
)
"""What students call their own files, and nobody is called."""
IN_ANY_PACKAGE = {"__init__.py", "conftest.py"}
MOST_FILES = 20


def words_in(name: str) -> list[str]:
    """`hw1_AnnLee` has `hw1`, `ann` and `lee`."""
    return WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_label(name: str) -> bool:
    """Whether it counts people, as `7` and `student_b` do, and so may recur in each section."""
    return name.isdigit() or not {"student", "team", "group"}.isdisjoint(words_in(name))


def owner_named(part: Part, familiar: Collection[str] = ()) -> str:
    """What is left of an entry's name that could say whose it is: `ann` of `ann_final_v2.py`.

    The `familiar` names, such as a kata's, are known to be no owner's.
    """
    words = words_in(PurePosixPath(part.file or part.entry.name).stem)
    name = " ".join(words)
    if len(name) == 1 or is_label(name):
        return name
    known = {word for name in familiar for word in words_in(name)}
    known |= {word for word in words if word.rstrip("0123456789") in known}
    return " ".join(word for word in words if word not in known and not WORK_WORD.fullmatch(word))


def are_rivals(parts: list[Part], familiar: Collection[str] = ()) -> bool:
    """Whether these are named for several owners, and answer the same things.

    They do if two define a `familiar` name, or if most of what they define is the same.
    """
    owned = [part for part in parts if owner_named(part, familiar)]
    if len({owner_named(part, familiar) for part in owned}) < 2:
        return False
    if all(is_zip(part.entry.name) for part in owned):
        return True
    defined = Counter(name for part in owned for name in _answered(part.entry))
    if any(defined[name.encode()] > 1 for name in familiar):
        return True
    shared = [count for count in defined.values() if 3 * count > 2 * len(owned)]
    return bool(shared) and 2 * sum(shared) >= defined.total()


def are_alike(parts: list[Part]) -> bool:
    """Whether most of these are folders that hold a script of one name, or are git clones."""
    held = Counter(name for part in parts for name in names_in(part.entry) - IN_ANY_PACKAGE)
    counts = [count for name, count in held.items() if name == ".git" or code_name(name)]
    return 2 * max(counts, default=0) > len(parts) > 1


def _answered(entry: Entry) -> set[bytes]:
    """The names that a file answers, or the first few files of a folder."""
    found: set[bytes] = set()
    waiting, files_read = [entry], 0
    while waiting and files_read < MOST_FILES:
        each = waiting.pop()
        with suppress(*UNREADABLE):
            if each.is_folder:
                waiting += each.wanted(is_root=False)
            elif code_name(each.name) and not each.refusal:
                files_read += 1
                found.update(ANSWERED.findall(each.read(MB)))
    return found
