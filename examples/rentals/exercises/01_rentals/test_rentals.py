import pandas as pd
from hypothesis import strategies as st

from grader.checks import Exercise

Exercise("rides").value()
Exercise("stations").value()
Exercise("mean_hours", atol=1e-4).value()
Exercise("longest_day").value()
Exercise("rides_by_station", ordered=False).value()
Exercise("minutes_table", ordered=False).value()

MINUTES = st.lists(st.integers(1, 90), min_size=1, max_size=4)
TABLES = MINUTES.map(lambda minutes: pd.DataFrame({"minutes": minutes}).rename(lambda n: 10 + n))
Exercise("with_fares").given(TABLES, per_minute=st.sampled_from([0.25, 0.1]), cases=15)
