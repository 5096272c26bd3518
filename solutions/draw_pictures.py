"""Draws the pictures that the lessons show. Run it as `python solutions/draw_pictures.py`.

`![...](pictures/NAME.png)` in a lesson is `picture_NAME` in the kata's plot module, drawn from the
solution: the same picture that `grader plot` draws from a student's functions.
"""

import io
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from grader.course.model import PICTURE, Course, Kata, load_course
from grader.student.pictures import pictures
from grader.student.tutor import Tutor


def shown_pictures(kata: Kata) -> set[str]:
    return {Path(address).stem for _, address in PICTURE.findall(kata.lesson.read_text("utf-8"))}


def figures(course: Course, kata: Kata) -> Iterator[tuple[str, Figure]]:
    for name, figure in pictures(Tutor(course, kata, {kata.stub.name: kata.solution.read_bytes()})):
        if isinstance(figure, str):
            raise RuntimeError(figure)
        yield name, figure


def save(figure: Figure, path: Path) -> None:
    """With a palette, which takes a third of the space that full colour does."""
    full_colour = io.BytesIO()
    figure.savefig(full_colour, dpi=110)
    path.parent.mkdir(exist_ok=True)
    image = Image.open(full_colour).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path)


def main() -> None:
    course = load_course(Path(__file__).parents[1])
    for kata in course.katas:
        for name, figure in figures(course, kata):
            if name in shown_pictures(kata):
                save(figure, path := kata.folder / "pictures" / f"{name}.png")
                print(f"Wrote {path}")


if __name__ == "__main__":
    main()
