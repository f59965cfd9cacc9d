"""The names that a user's measure cannot have."""

from reports.stats.comparisons import EFFECTS
from reports.stats.results import BALANCE_MEASURES
from reports.stats.series import COMMON_MEASURES, MOVE_COUNTS
from reports.stats.tally import RESULT_COLUMNS

# The reports' measures and effects, and the columns that they read. A game's `measures` take their keys too.
RESERVED_KEYS = frozenset(
    [measure.key for measure in (*BALANCE_MEASURES, *COMMON_MEASURES)]
    + [*EFFECTS, *RESULT_COLUMNS, *MOVE_COUNTS, "deal", "players"]
)
