"""Steering a grid towards a total of exactly the limit, for `sniper` and `champion`.

The *room* is the round score that would land on the limit. The *gap* is the room less the known score.
"""

from simulator.santoska import HOLDING, NOBODY, UNKNOWN, Move, View, draw, param, place, take, throw

from ._exchanging import exchange
from ._habits import copies_to_come, wants_arriba
from ._low import LowParams

NO_COLUMN = -1
# A hit is worth this many times the turns that a level gets otherwise, and staying in as many times again.
PERSISTENCE = 2


class SteeringParams(LowParams):
    plan: float = param(0.8, 0, 2, "Gap to keep for each unknown cell below the top, in average cards")
    top_plan: float = param(1.0, 0, 2.5, "Gap to keep for each unknown cell on the top, in average cards")
    spare: float = param(0.5, -2, 3, "Gap to keep besides, in average cards")
    tight: float = param(0.4, -0.5, 1.5, "Play low while the gap is under this for each unknown cell")


def room_of(view: View, seat: int) -> int:
    return view.rules.limit - view.total(seat)


def gap_of(view: View) -> int:
    return room_of(view, view.me) - view.known_score


def is_on_target(view: View) -> bool:
    return view.rules.exact_win and view.unknown_cells == 0 and gap_of(view) == 0


def stops_aiming(view: View, params: SteeringParams) -> bool:
    """Stops on a hit, or gives up. A stopper's penalty would spoil a hit, so then it holds its grid."""
    if is_on_target(view):
        return view.rules.stopper_penalty == 0
    turns = PERSISTENCE * params.patience * view.columns
    if gap_of(view) <= view.rules.stopper_penalty:
        turns *= PERSISTENCE
    return view.level == view.levels - 1 and view.turns_on_level >= turns


def can_know_grid(view: View) -> bool:
    """Whether every card that is out of reach for good is known."""
    return view.unknown_cells == view.cards_above + view.unknown_on_level


def is_within_reach(view: View, reach: float, average: float) -> bool:
    return room_of(view, view.me) <= reach * average * view.levels * view.columns


def _is_tight(view: View, params: SteeringParams, average: float) -> bool:
    """Whether to play low: the gap is small for the cells left, or time is up with cells unknown."""
    unknown = view.unknown_cells
    return unknown > 0 and (view.stopper != NOBODY or gap_of(view) < params.tight * average * unknown)


def _surplus(view: View, params: SteeringParams, average: float) -> float:
    """The points that this exchange should add, to leave the planned gap for the cells still unknown."""
    unknown = view.unknown_cells - (view.unknown_on_level > 0)
    on_top = min(unknown, view.columns)
    planned = params.plan * (unknown - on_top) + params.top_plan * on_top + params.spare * (unknown > 0)
    return gap_of(view) - planned * average


def _miss(view: View, left: float) -> float:
    """On a last turn, any miss that stays under the limit is better than one that goes over."""
    return abs(left) + view.rules.limit * (left < 0 and view.stopper != NOBODY)


def _closest_column(view: View, card: int, surplus: float, exploring: bool) -> tuple[int, float]:
    """Where a card adds closest to `surplus`, and by how much it misses. NO_COLUMN means throwing it."""
    best, least = NO_COLUMN, 1e9 if exploring else _miss(view, surplus)
    for column in range(view.columns):
        if not exploring or view.card(view.level, column) == UNKNOWN:
            miss = _miss(view, surplus - view.score_change(card, view.level, column))
            best, least = (column if miss < least else best), min(miss, least)
    return best, least


def _miss_of_draw(view: View, count: bool, surplus: float, exploring: bool) -> float:
    total, cards = 0.0, 0
    for card in view.cards():
        copies = copies_to_come(view, card, count)
        total += copies * _closest_column(view, card, surplus, exploring)[1]
        cards += copies
    return total / max(cards, 1)


def steer(view: View, params: SteeringParams, average: float) -> Move:
    """An exchange that learns a card if the level has one to learn, and keeps the gap near the plan."""
    if _is_tight(view, params, average):
        return exchange(view, params, average)
    surplus, exploring = _surplus(view, params, average), view.unknown_on_level > 0
    holding = view.phase == HOLDING
    column, miss = _closest_column(view, view.drawn_card if holding else view.open_card, surplus, exploring)
    if holding:
        return throw() if column == NO_COLUMN else place(column)
    if column != NO_COLUMN and miss <= _miss_of_draw(view, params.count, surplus, exploring):
        return take(column)
    return draw()


def steers_up(view: View, params: SteeringParams, average: float) -> bool:
    """Whether to move up: as soon as the level is known, unless its points must come down first."""
    if _is_tight(view, params, average) or view.turns_on_level >= params.patience * view.columns:
        return wants_arriba(view, params, average)
    return view.unknown_on_level == 0
