"""`grader site`. A kit has it too, so that a repository can publish itself."""

from pathlib import Path

from grader.course.locate import instructors_course
from grader.errors import UserError
from grader.reports.text import say


def site(folder: Path, kata: list[str], course: Path | None) -> None:
    try:
        from grader.site.build import katas_for_site, write_site
    except ModuleNotFoundError as error:
        raise UserError(
            f'This needs {error.name}. In the kit, run: pip install ".[site]"'
        ) from error

    chosen = instructors_course(course)
    katas = katas_for_site(chosen, chosen.select(kata), say)
    write_site(chosen, katas, folder, say)
    say(f"Wrote a site with {', '.join(k.name for k in katas)} to {folder}.")
    say(f"Put it on any web host. To try it first: python -m http.server --directory {folder}")
