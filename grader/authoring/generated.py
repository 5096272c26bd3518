"""Writes the files that are made from a kata's solution, checks and stored answers."""

from grader.authoring.catalogue import write_catalogue
from grader.checks.recorder import write_recording
from grader.course.model import Kata
from grader.course.stubs import write_stubs


def write_generated(kata: Kata) -> list[str]:
    """Gives a line to say about each file. Each is made from those before it."""
    if kata.notebook:
        return [f"{kata.name} is made from a notebook. After an edit, run `grader import` again."]
    return [write_stubs(kata), write_recording(kata), write_catalogue(kata)]
