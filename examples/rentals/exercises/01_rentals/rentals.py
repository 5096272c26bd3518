"""Two weeks of bicycle rentals. Each row of rentals.csv is one ride."""

import pandas as pd

raw = pd.read_csv("rentals.csv", parse_dates=["day"])

# The rides whose length is known, with their row labels from `raw`. Use these from here on.
# 1 point
rides = ???

# The set of the stations' names.
# 1 point
stations = ???

# The mean length of a ride, in hours.
# 1 point
mean_hours = ???

# The day of the longest ride.
# 1.5 points
longest_day = ???

# A Series: for each station, in any order, how many rides began there.
# 1.5 points
rides_by_station = ???

# A DataFrame of total minutes, with a row for each station and a column for each kind of rider.
# 2 points
minutes_table = ???


# 4 points
def with_fares(table, per_minute):
    """A copy of `table` with a last column, `fare`: 1 to unlock, and then so much a minute."""
    return ???
