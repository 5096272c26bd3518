"""One measurement as a row of a Markdown table."""

from dataclasses import dataclass

HEADER = "| what | measured | ratio | target | met |\n|---|--:|--:|--:|---|"


@dataclass
class Row:
    what: str
    value: float
    unit: str = "s"
    ratio: float | None = None
    at_most: float | None = None
    """The targets bind the ratio if there is one, and else the value."""
    at_least: float | None = None

    def __str__(self) -> str:
        judged, unit = (self.value, f" {self.unit}") if self.ratio is None else (self.ratio, "×")
        target = met = ""
        if self.at_most is not None:
            target, met = f"≤ {_figure(self.at_most)}{unit}", _yes(judged <= self.at_most)
        if self.at_least is not None:
            target, met = f"≥ {_figure(self.at_least)}{unit}", _yes(judged >= self.at_least)
        ratio = "" if self.ratio is None else f"{_figure(self.ratio)}×"
        return f"| {self.what} | {_figure(self.value)} {self.unit} | {ratio} | {target} | {met} |"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def _yes(met: bool) -> str:
    return "yes" if met else "**no**"
