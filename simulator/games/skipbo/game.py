"""Skip-Bo, as the rest of the program sees it."""

from ...core.game import Game, Measure, Rules, margin_measure
from ...core.steps import Steps
from . import legality, match, moves, options, piles, play
from .narration import SkipBoNarrator
from .position_file import POSITIONS
from .state import SkipBoRow, SkipBoState
from .tabletop import HOOK_POINTS
from .view import View
from .zones import CARDS, scene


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
    experts={"champion": 19},
    exploits=("greedy", "random"),
    design_space=options.DESIGN_SPACE,
    seconds_per_turn=15,
    seconds_per_round=60,
    why_refused=options.why_refused,
    why_extreme=options.why_extreme,
    sides=options.sides,
    measures=_measures,
    row_type=SkipBoRow,
    state_type=SkipBoState,
    view_type=View,
    lay=options.lay,
    steps=Steps(
        start=match.start_game,
        move_count=legality.move_count,
        move_at=legality.move_at,
        apply=play.apply,
        resample=piles.resample,
        broken_rule=legality.broken_rule,
        cut_short=match.cut_short,
        last_place=match.last_place,
        value=match.value,
        digest=play.digest,
        usual_kinds=(moves.PLAY_HAND, moves.DISCARD, moves.PLAY_STOCK, moves.PLAY_DISCARD),
    ),
    hook_points=HOOK_POINTS,
    positions=POSITIONS,
    broken_rules=legality.BROKEN_RULES,
    cards=CARDS,
    scene=scene,
    narrator=SkipBoNarrator,
)
