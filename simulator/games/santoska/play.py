"""What each move does."""

from ...core.harness import LEGAL
from ...core.state import NOBODY, Move
from . import knowledge, moves, piles
from .legality import fault_of_stop
from .match import end_round, give_turn
from .state import ENDING, HOLDING, STARTING, UNKNOWN, SantoskaState, Seat


def _stop(state: SantoskaState) -> None:
    state.stopper = state.seat
    state.turn_limit += state.players  # no cap takes away the last turns


def _exchange(state: SantoskaState, me: Seat, move: Move) -> None:
    if move.kind == moves.TAKE:
        return piles.exchange(state, me, move.target, state.open_card, knowledge.EVERYONE)
    piles.bury_open_card(state)
    if move.kind == moves.PLACE:
        piles.exchange(state, me, move.target, state.held, 1 << state.seat)
    else:
        piles.throw_held_card(state)
    state.held = UNKNOWN
    return None


def make(state: SantoskaState, move: Move) -> None:
    me = state.seats[state.seat]
    if move.kind == moves.DRAW:
        piles.draw_card(state)
        state.phase = HOLDING
    elif move.kind == moves.ARRIBA:
        me.level, me.turns_on_level = me.level + 1, 0
    elif move.kind == moves.STOP:
        _stop(state)
        me.turns_on_level += state.rules.stop_costs_turn
    elif move.kind != moves.CARRY_ON:
        _exchange(state, me, move)
        me.turns_on_level += 1
        state.phase = ENDING


def _ends_turn(state: SantoskaState, me: Seat, kind: int) -> bool:
    if kind == moves.DRAW:
        return False
    if kind == moves.ARRIBA:
        return state.rules.arriba_costs_turn
    if kind == moves.STOP or kind == moves.CARRY_ON:
        return True
    if fault_of_stop(state, me) != LEGAL or state.rules.stop_costs_turn:
        return True
    if me.forgets:
        knowledge.forget(state, me, 0.0)
    return False


def end_turn(state: SantoskaState, me: Seat) -> None:
    seat = state.after_turn(state, me.next_seat)
    if state.stopper != NOBODY and (seat == state.stopper or not state.rules.last_turn):
        end_round(state)
    else:
        give_turn(state, seat)


def go_on(state: SantoskaState, kind: int) -> None:
    me = state.seats[state.seat]
    if _ends_turn(state, me, kind):
        end_turn(state, me)


def turn_to(state: SantoskaState, seat: int) -> None:
    state.seat, state.phase, state.held = seat, STARTING, UNKNOWN


def apply(state: SantoskaState, move: Move) -> None:
    make(state, move)
    go_on(state, move.kind)
