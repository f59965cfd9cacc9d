"""How `champion` spots an opponent who is aiming at the limit, and stops just before they can hit."""

from simulator.santoska import ENDING, NOBODY, Move, View, arriba, carry_on, stop

from ._exchanging import exchange
from ._habits import PaceParams
from ._steering import room_of

NOT_AIMING = 1000
# Anyone may leave the bottom level after one turn, so it takes a second level to tell.
TELLING_LEVEL = 2
# After a Stop they get one more turn, which must leave them a card unknown.
JUST_IN_TIME = 2


def _turns_had(view: View, seat: int) -> int:
    since = 0
    for step in range((view.me - seat) % view.players):
        since += view.is_playing((seat + step) % view.players)
    return (view.turn - since - 1) // view.players_left + 1


def _cells_to_learn(view: View, seat: int) -> int:
    """For a seat that has learnt a card every turn, as only an aiming player does; else NOT_AIMING."""
    level = view.level_of(seat)
    learnt = (level - 1) * view.columns + view.turns_on_level_of(seat)
    if _turns_had(view, seat) != 1 + learnt + level * view.rules.arriba_costs_turn:
        return NOT_AIMING
    return (view.levels - 1) * view.columns - learnt


def turns_to_spoil(view: View, average: float) -> int:
    """The turns left to stop in, this one included; 0 if nobody is aiming, or stopping would not help."""
    fewest, aiming = NOT_AIMING, 0
    for seat in range(view.players):
        if view.level_of(seat) < TELLING_LEVEL or seat == view.me or not view.is_playing(seat):
            continue
        if room_of(view, seat) <= average * view.levels * view.columns:
            cells = _cells_to_learn(view, seat)
            fewest, aiming = min(fewest, cells), aiming + (cells != NOT_AIMING)
    # At a large table someone often keeps that pace by chance, so it takes half the players.
    if 2 * aiming < view.players_left or view.stopper != NOBODY:
        return 0
    if view.known_score + average * view.unknown_cells / 2 > room_of(view, view.me):
        return 0
    return max(fewest - JUST_IN_TIME + 1, 0)


def _must_move_up(view: View, turns: int) -> bool:
    climb = (view.levels - 1 - view.level) * (1 + view.rules.arriba_costs_turn) + view.rules.stop_costs_turn
    return view.fresh_on_level == 0 or (turns <= climb and not view.rules.stop_anywhere)


def spoil(view: View, params: PaceParams, average: float, turns: int) -> Move:
    """Plays low, reaches the top in time, and stops on the last of `turns`."""
    if view.can_stop and turns == 1:
        return stop()
    if view.phase == ENDING:
        return carry_on()
    if view.can_arriba and _must_move_up(view, turns):
        return arriba()
    return exchange(view, params, average)
