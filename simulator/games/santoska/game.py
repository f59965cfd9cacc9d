"""Santoska, as the rest of the program sees it."""

from typing import Any

from ...core.game import Columns, Game, Measure, margin_measure
from ...core.steps import Steps
from . import legality, match, moves, options, piles, play
from .narration import SantoskaNarrator
from .position_file import POSITIONS
from .state import SantoskaRow, SantoskaState
from .tabletop import HOOK_POINTS
from .view import View
from .zones import CARDS, scene


def _rounds_sat_out(log: Columns) -> Any:
    """The log counts only the turns that were sat out, so the rounds are estimated from them.

    A round's turns are taken to grow in step with its players, who go out at even intervals.
    """
    out, missed = log["sat_out_players"].astype(float), log["sat_out_turns"].astype(float)
    still_playing = (log["players"] - (2 * out + 1) / 3).clip(min=2)
    rounds = missed * log["players"] * log["rounds"] / (still_playing * log["turns"] + missed).clip(min=1)
    return rounds.round().clip(min=out).astype(int)


_MEASURES = (
    margin_measure("points", "Points by which the nearest loser was behind, unless won on exactly the limit"),
    Measure(
        "exact_endings",
        "Won on exactly the limit",
        "The share of matches that ended because someone hit the limit exactly",
        "share",
        lambda log: log["exact"],
        lambda log: log["rounds"] > 0,
    ),
    Measure(
        "stopper_lowest",
        "Stopper had the lowest round",
        "The share of stopped rounds in which the stopper scored strictly the lowest",
        "share",
        lambda log: log["stopper_lowest"],
        lambda log: log["rounds"] - log["unstopped_rounds"],
    ),
    Measure(
        "unstopped_rounds",
        "Rounds that nobody stopped",
        "The share of rounds that ran to the cap on turns, or were ended by a house rule",
        "share",
        lambda log: log["unstopped_rounds"],
        lambda log: log["rounds"],
    ),
    Measure(
        "sat_out",
        "Time that an eliminated player sits out",
        "Turns played without a player who went out before the last round",
        "turns",
        lambda log: log["sat_out_turns"],
        lambda log: log["sat_out_players"],
    ),
    Measure(
        "sat_out_rounds",
        "Rounds that an eliminated player sits out",
        "An estimate from the turns sat out",
        "rounds",
        _rounds_sat_out,
        lambda log: log["sat_out_players"],
    ),
)

GAME = Game(
    name="santoska",
    title="Santoska",
    version=1,
    players=options.PLAYERS,
    options=options.OPTIONS,
    traits=options.TRAITS,
    presets=options.PRESETS,
    good_strategy="counter",
    experts={"champion": 3},
    exploits=("rusher", "greedy", "random"),
    design_space=options.DESIGN_SPACE,
    seconds_per_turn=8,
    seconds_per_round=45,
    grid_axes=("levels", "columns"),
    why_refused=options.why_refused,
    why_extreme=options.why_extreme,
    measures=lambda rules: _MEASURES,
    row_type=SantoskaRow,
    state_type=SantoskaState,
    view_type=View,
    lay=options.lay,
    steps=Steps(
        start=match.start_match,
        move_count=legality.move_count,
        move_at=legality.move_at,
        apply=play.apply,
        resample=piles.resample,
        broken_rule=legality.broken_rule,
        cut_short=match.end_round,
        lean=piles.lean,
        value=match.value,
        turn_to=play.turn_to,
        usual_kinds=(
            moves.DRAW,
            moves.THROW,
            moves.PLACE,
            moves.TAKE,
            moves.CARRY_ON,
            moves.ARRIBA,
            moves.STOP,
        ),
    ),
    hook_points=HOOK_POINTS,
    positions=POSITIONS,
    broken_rules=legality.BROKEN_RULES,
    cards=CARDS,
    scene=scene,
    narrator=SantoskaNarrator,
)
