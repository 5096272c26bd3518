"""What a kata's results depend on, apart from its checks."""

from pathlib import Path

from grader.course.model import KATA_FOLDER, Kata
from grader.files import digest, files_in


def digest_of_inputs(kata: Kata) -> str:
    """Of its solution, settings and given files, those of the katas that it uses, and the files
    that all katas share. An edit to a lesson or a picture does not change it.
    """
    exercises = kata.folder.parent

    def is_shared(path: Path) -> bool:
        return not KATA_FOLDER.fullmatch(path.relative_to(exercises).parts[0])

    files = list(files_in(exercises, is_shared).items())
    for each in [kata, *kata.uses]:
        files += each.given_files().items()
        files += [(path.name, path.read_bytes()) for path in (each.solution, each.settings)]
    return digest(part for name, content in files for part in (name.encode(), content)).hex()[:16]
