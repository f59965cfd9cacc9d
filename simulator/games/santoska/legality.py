"""Which moves the rules allow."""

from ...core.harness import LEGAL
from ...core.primitives.bits import count_bits, lowest_bit
from ...core.state import NOBODY, Move
from ...core.steps import BrokenRules
from . import moves
from .boards import WIDTH
from .state import EMPTY, ENDING, HOLDING, STARTING, SantoskaState, Seat

BROKEN_RULES = BrokenRules()
_broken = BROKEN_RULES.add
NOT_A_MOVE = _broken("that is not a Santoska move")
NO_SUCH_COLUMN = _broken("there is no such column (they count from 0)")
NOTHING_DRAWN = _broken("only a drawn card can be placed or thrown, and none has been drawn")
MUST_PLACE_OR_THROW = _broken("a drawn card must be placed or thrown (view.phase is HOLDING)")
ALREADY_EXCHANGED = _broken("after the exchange a player may only stop or carry on (view.phase is ENDING)")
NO_PASSING = _broken("there is no passing: take the open card or draw")
ON_TOP_LEVEL = _broken("there is no Arriba from the top level")
TOO_SOON = _broken("that needs one earlier turn on the present level")
ALREADY_STOPPED = _broken("someone has stopped already")
NOT_ON_TOP_LEVEL = _broken("Stop is allowed only on the top level")
STOP_AFTER_EXCHANGE = _broken("Stop comes after the exchange (stop_costs_turn=false)")
EMPTY_CELL = _broken("no card may go in an empty cell (view.card gives EMPTY)")


def _on_top_level(state: SantoskaState, player: Seat) -> bool:
    return player.level == state.rules.levels - 1


def fault_of_arriba(state: SantoskaState, player: Seat) -> int:
    if _on_top_level(state, player):
        return ON_TOP_LEVEL
    return LEGAL if player.turns_on_level else TOO_SOON


def fault_of_stop(state: SantoskaState, player: Seat) -> int:
    """Whatever the phase."""
    if not (_on_top_level(state, player) or state.rules.stop_anywhere):
        return NOT_ON_TOP_LEVEL
    if state.stopper != NOBODY:
        return ALREADY_STOPPED
    return LEGAL if player.turns_on_level else TOO_SOON


def _fault_of_column(state: SantoskaState, move: Move) -> int:
    return LEGAL if 0 <= move.target < state.rules.columns else NO_SUCH_COLUMN


def _fault_at_start(state: SantoskaState, player: Seat, move: Move) -> int:
    if move.kind == moves.DRAW:
        return LEGAL
    if move.kind == moves.TAKE:
        return _fault_of_column(state, move)
    if move.kind == moves.ARRIBA:
        return fault_of_arriba(state, player)
    if move.kind == moves.STOP:
        return fault_of_stop(state, player) if state.rules.stop_costs_turn else STOP_AFTER_EXCHANGE
    return NO_PASSING if move.kind == moves.CARRY_ON else NOTHING_DRAWN


def broken_rule(state: SantoskaState, move: Move) -> int:
    if not moves.TAKE <= move.kind <= moves.CARRY_ON:
        return NOT_A_MOVE
    if state.phase == STARTING:
        return _fault_at_start(state, state.seats[state.seat], move)
    if state.phase == HOLDING:
        if move.kind == moves.PLACE:
            return _fault_of_column(state, move)
        return LEGAL if move.kind == moves.THROW else MUST_PLACE_OR_THROW
    return LEGAL if move.kind == moves.STOP or move.kind == moves.CARRY_ON else ALREADY_EXCHANGED


def can_arriba(state: SantoskaState, player: Seat) -> bool:
    return (state.phase == STARTING) & (not _on_top_level(state, player)) & (player.turns_on_level != 0)


def can_stop(state: SantoskaState, player: Seat) -> bool:
    moment = STARTING if state.rules.stop_costs_turn else ENDING
    return state.phase == moment and fault_of_stop(state, player) == LEGAL


def move_count(state: SantoskaState) -> int:
    if state.phase == ENDING:
        return 2
    player = state.seats[state.seat]
    return state.rules.columns + 1 + can_arriba(state, player) + can_stop(state, player)


def move_at(state: SantoskaState, number: int) -> Move:
    """One of the legal moves: the columns first, then the rest."""
    if state.phase == ENDING:
        return moves.stop() if number else moves.carry_on()
    holding, beyond = state.phase == HOLDING, number - state.rules.columns
    if beyond < 0:
        return moves.place(number) if holding else moves.take(number)
    if beyond == 0:
        return moves.throw() if holding else moves.draw()
    return moves.arriba() if beyond == 1 and can_arriba(state, state.seats[state.seat]) else moves.stop()


# Only house rules empty a cell, so the plain game never pays for what follows.


def _empty_columns(state: SantoskaState) -> int:
    """A bit for each in which a card could otherwise go now."""
    player = state.seats[state.seat]
    return (player.boards[EMPTY] >> player.level * WIDTH & (1 << WIDTH) - 1) * (state.phase != ENDING)


def broken_rule_with_gaps(state: SantoskaState, move: Move) -> int:
    fault = broken_rule(state, move)
    is_exchange = fault == LEGAL and (move.kind == moves.TAKE or move.kind == moves.PLACE)
    return EMPTY_CELL if is_exchange and _empty_columns(state) >> move.target & 1 else fault


def move_count_with_gaps(state: SantoskaState) -> int:
    return move_count(state) - count_bits(_empty_columns(state))


def move_at_with_gaps(state: SantoskaState, number: int) -> Move:
    empty = _empty_columns(state)
    while empty and lowest_bit(empty) <= number:
        number, empty = number + 1, empty & empty - 1
    return move_at(state, number)
