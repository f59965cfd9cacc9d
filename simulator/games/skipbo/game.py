"""Skip-Bo, as the rest of the program sees it."""

from ...engine.core.game import Game, Measure, Rules, margin_measure
from . import options
from .legality import BROKEN_RULES
from .match import play_match
from .narration import NARRATION
from .state import SkipBoResult, Table
from .view import View


def _measures(rules: Rules) -> tuple[Measure, ...]:
    if not rules["target_score"]:
        return (margin_measure("cards", "Stock cards by which the nearest loser was behind"),)
    return (
        margin_measure("points", "Points by which the nearest loser was behind"),
        Measure(
            "unfinished_rounds",
            "Unfinished games in a match",
            "The share of a match's games that stalled or were capped",
            "share",
            lambda log: log["unfinished_rounds"],
            lambda log: log["rounds"],
        ),
    )


GAME = Game(
    name="skipbo",
    title="Skip-Bo",
    version=1,
    players=options.PLAYERS,
    options=options.OPTIONS,
    traits=options.TRAITS,
    presets=options.PRESETS,
    good_strategy="planner",
    seconds_per_turn=15,
    seconds_per_round=60,
    grid_axes=None,
    handicap_unit="extra stock cards",
    misfit=options.misfit,
    sides=options.sides,
    measures=_measures,
    table_type=Table,
    result_type=SkipBoResult,
    view_type=View,
    lay_table=options.lay_table,
    play_game=play_match,
    broken_rules=BROKEN_RULES,
    narration=NARRATION,
)
