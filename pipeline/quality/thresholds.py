"""The sizes and shares that many checks go by. A number that one rule needs stands beside it."""

FEW_ROWS = 2  # so many odd rows happen on any site
SOME_ROWS = 5  # fewer show no distribution
MANY_ROWS = 10  # from so many, one row is a small share
ENOUGH_RUNS = 3  # comparisons that it takes to know what a field does not do
LINE = 60  # characters: a label fits, and a sentence seldom does
SELDOM = 0.1  # of the rows: less is the odd one out
MAJORITY = 0.6  # clearly more than half
MOST = 0.8  # of the rows or changes: the rest may be an ordinary day's
NEARLY_ALL = 0.9  # all but the odd one out
USUAL_TOLERANCE = 0.2  # where a spec's row count starts
