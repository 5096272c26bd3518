"""The course's moving pictures, drawn from its solutions with each slider at both of its ends."""

import inspect
import re
import runpy

import numpy as np
import pytest
from support import ROOT

from grader.checks.loading import course_modules, run_course_file
from grader.course.model import load_course

KATAS = [kata for kata in load_course(ROOT).katas if kata.support("live").exists()]


def scenes(kata, end):
    solution = runpy.run_path(str(kata.solution))
    for name, make in run_course_file(kata, kata.support("live")).items():
        if name.startswith("live_"):
            arguments = {}
            for key, parameter in inspect.signature(make).parameters.items():
                if key in kata.exercises:
                    arguments[key] = solution[key]
                elif end is not None:
                    arguments[key] = parameter.annotation.__metadata__[0].values[end]
            with course_modules(kata):
                yield make(**arguments)


@pytest.mark.parametrize("kata", KATAS, ids=lambda kata: kata.name)
def test_every_frame_is_finite_and_has_its_caption(kata):
    first, last = list(scenes(kata, 0)), list(scenes(kata, -1))
    assert first != last
    for scene in first + last:
        for chart in scene.charts:
            assert len(chart.frames) in (0, len(scene.captions))
            marks = [mark for frame in [chart.marks, *chart.frames] for mark in frame]
            assert marks and all(np.isfinite([mark.x, mark.y]).all() for mark in marks)


def test_the_boundary_parts_the_rows_as_the_caption_says():
    (scene,) = scenes(load_course(ROOT).kata("classifier"), None)
    malignant, benign = (np.c_[mark.x, mark.y] for mark in scene.charts[0].marks)
    for frame, caption in zip(scene.charts[0].frames, scene.captions, strict=True):
        corners = np.c_[frame[0].x, frame[0].y]
        assert frame[0].colour == scene.charts[0].marks[1].colour
        inwards = corners[3] - corners[0]
        wrong = sum((malignant - corners[0]) @ inwards > 0) + sum(
            (benign - corners[0]) @ inwards < 0
        )
        assert re.search(r"[\d.]+%", caption)[0] == f"{wrong / 569:.1%}"
