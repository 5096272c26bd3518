"""Times as people type them."""

from datetime import UTC, datetime

import pytest

from grader.errors import UserError
from grader.gradebook.dates import parse_time


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-01-02", datetime(2027, 1, 2, 23, 59, 59)),
        ("2027/01/02 00:00", datetime(2027, 1, 2)),
        ("2 Jan 2027 5pm", datetime(2027, 1, 2, 17)),
        ("Saturday, January 2, 2027 17:30", datetime(2027, 1, 2, 17, 30)),
        ("25.09.2026 3:00", datetime(2026, 9, 25, 3)),
        ("9/25/26 17:00", datetime(2026, 9, 25, 17)),
        ("2 Jan 2027 11.59pm", datetime(2027, 1, 2, 23, 59)),
        ("11:59 p.m. on 2 January 2027", datetime(2027, 1, 2, 23, 59)),
        ("Jan 2nd, 2027 at 12am", datetime(2027, 1, 2)),
        ("2027-01-02 23.59", datetime(2027, 1, 2, 23, 59)),
        ("25.09.2026 17h30", datetime(2026, 9, 25, 17, 30)),
        ("2027-01-02 17:00:30.5", datetime(2027, 1, 2, 17, 0, 30)),
        ("2027-01-02 17:00 UTC+3", datetime(2027, 1, 2, 14, tzinfo=UTC)),
        ("2027-01-02 17:00 -0530", datetime(2027, 1, 2, 22, 30, tzinfo=UTC)),
        ("02/02/2027", datetime(2027, 2, 2, 23, 59, 59)),
        ("2027-01-02T17:00Z", datetime(2027, 1, 2, 17, tzinfo=UTC)),
    ],
)
def test_spellings_of_a_time(text, expected):
    assert parse_time(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *[
            "01/02/2027",
            "25/09/26",
            "Sep 20",
            "May 2027",
            "17:00",
            "",
            "46290",
            "Friday 2 Jan 2027",
        ],
        *(f"2027-01-02 {clock}" for clock in ["5pm CST", "17:00 CET", "11.5pm", "1159pm", "17"]),
        *(
            f"2027-01-02 {clock}"
            for clock in ["24:00", "13:00 am", "9:00 17:00", "noon", "17:00 pm"]
        ),
    ],
)
def test_an_uncertain_time_is_refused_with_the_fix(text):
    with pytest.raises(UserError, match="Write it as 2027-01-31"):
        parse_time(text)
