"""Draws the pictures that the lessons show. Run it as `python solutions/draw_pictures.py`.

`![...](pictures/NAME.png)` in a lesson is `picture_NAME` in the kata's plot module, drawn from the
solution: the same picture that `grader plot` draws from a student's functions.
"""

import inspect
import io
import re
import runpy
import sys
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

SOLUTIONS = Path(__file__).resolve().parent
EXERCISES = SOLUTIONS.parent / "exercises"


def shown_pictures(kata: Path) -> list[str]:
    return re.findall(r"\]\(pictures/(\w+)\.png\)", (kata / "README.md").read_text("utf-8"))


def draw(kata: Path, picture: str) -> Figure:
    module = kata.name.partition("_")[2]
    solution = runpy.run_path(str(SOLUTIONS / kata.name / f"{module}.py"))
    function = runpy.run_path(str(kata / f"plot_{module}.py"))[f"picture_{picture}"]
    _figure, *exercises = inspect.signature(function).parameters
    figure = Figure(layout="constrained")
    figure.suptitle(inspect.getdoc(function) or "")
    function(figure, *(solution[name] for name in exercises))
    return figure


def save(figure: Figure, path: Path) -> None:
    """With a palette, which takes a third of the space that full colour does."""
    full_colour = io.BytesIO()
    figure.savefig(full_colour, dpi=110)
    path.parent.mkdir(exist_ok=True)
    image = Image.open(full_colour).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path)


def main() -> None:
    sys.path.insert(0, str(EXERCISES))
    matplotlib.style.use("tableau-colorblind10")
    for settings in sorted(EXERCISES.glob("*/kata.toml")):
        for picture in shown_pictures(settings.parent):
            path = settings.parent / "pictures" / f"{picture}.png"
            save(draw(settings.parent, picture), path)
            print(f"Wrote {path}")


if __name__ == "__main__":
    main()
