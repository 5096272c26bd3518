"""Two weeks of bicycle rentals. Each row of rentals.csv is one ride."""

import pandas as pd

raw = pd.read_csv("rentals.csv", parse_dates=["day"])

# The rides whose length is known, with their row labels from `raw`. Use these from here on.
# BEGIN SOLUTION
rides = raw.dropna(subset=["minutes"])
# END SOLUTION

# The set of the stations' names.
# BEGIN SOLUTION
stations = set(rides["station"])
# END SOLUTION

# The mean length of a ride, in hours.
# BEGIN SOLUTION
mean_hours = rides["minutes"].mean() / 60
# END SOLUTION

# The day of the longest ride.
# BEGIN SOLUTION
longest_day = rides.loc[rides["minutes"].idxmax(), "day"]
# END SOLUTION

# A Series: for each station, in any order, how many rides began there.
# BEGIN SOLUTION
rides_by_station = rides["station"].value_counts()
# END SOLUTION

# A DataFrame of total minutes, with a row for each station and a column for each kind of rider.
# BEGIN SOLUTION
minutes_table = rides.pivot_table("minutes", "station", "rider", aggfunc="sum")
# END SOLUTION


def with_fares(table, per_minute):
    """A copy of `table` with a last column, `fare`: 1 to unlock, and then so much a minute."""
    # BEGIN SOLUTION
    return table.assign(fare=1 + per_minute * table["minutes"])
    # END SOLUTION
