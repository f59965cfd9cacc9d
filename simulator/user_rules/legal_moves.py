"""Which moves are legal under users' rules, and what a built-in does when its own is not."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..core.flow import CHOSEN, OVERRULED, add_move, announce
from ..core.harness import LEGAL, RAISED, MoveList, agent_at, harness_of
from ..core.hook_files import RuleError
from ..core.moves import Move, load_move, packed, store_move, unpacked
from ..core.primitives.hints import in_python, out_of_line
from ..core.primitives.structs import address_of
from ..core.state import State
from ..core.steps import NOT_LISTED, Steps
from ..core.tabletop import FIRST_OWN_KIND, MOST_IN_A_FIELD, HookPoints
from .chains import FIRST_FORBIDDEN, Chains, whole_at

NOT_OFFERED, NOT_ASKED_FOR = FIRST_FORBIDDEN - 1, FIRST_FORBIDDEN - 2
BROKEN_RULES = {
    NOT_LISTED: "the rules do not allow it",
    NOT_OFFERED: "the rules do not offer that move now",
    NOT_ASKED_FOR: "a rule has asked for one of its own moves. Choose among view.legal_move(number)",
}


class NoLegalMove(RuleError):
    pass


class Referee(NamedTuple):
    fault_of: Callable[[Any, Move], int]
    move_count: Callable[[Any], int]
    move_at: Callable[[Any, int], Move]


def _holds(moves: MoveList, move: Move) -> bool:
    found, wanted = False, packed(move)
    for number in range(moves.count):
        found |= moves.moves[number] == wanted
    return found and 0 <= move.kind | move.card | move.source | move.target <= MOST_IN_A_FIELD


def referee_of(steps: Steps, points: HookPoints, chains: Chains) -> Referee:
    base_fault, base_count, base_move, card_in = (
        steps.fault_of,
        steps.move_count,
        steps.move_at,
        points.card_in,
    )
    forbidden, offer_all = chains.forbidding(), chains.offering()

    def own_offers(state: State) -> MoveList:
        harness = harness_of(state)
        offers = harness.own_offers
        if offers.made_before != state.moves_made + 1:
            offers.count, harness.is_offering = 0, True
            offer_all(state, load_move(state.move), state.seat, 0)
            offers.made_before, harness.is_offering = state.moves_made + 1, False
        return offers

    def fault_of(state: State, move: Move) -> int:
        if move.kind >= FIRST_OWN_KIND:
            fault = LEGAL if _holds(own_offers(state), move) else NOT_OFFERED
        else:
            fault = NOT_ASKED_FOR if state.asker else base_fault(state, move)
        return fault or forbidden(state, move, state.seat, card_in(state, move))

    def sift(state: State, move: Move) -> None:
        if not forbidden(state, move, state.seat, card_in(state, move)):
            add_move(harness_of(state).allowed, move)

    @out_of_line
    def list_moves(state: State) -> None:
        allowed, own = harness_of(state).allowed, own_offers(state)
        allowed.count = 0
        for number in range(0 if state.asker else base_count(state)):
            sift(state, base_move(state, number))
        for number in range(own.count):
            sift(state, unpacked(own.moves[number]))
        if not allowed.count:
            raise NoLegalMove
        allowed.made_before = state.moves_made + 1

    def move_count(state: State) -> int:
        if harness_of(state).allowed.made_before != state.moves_made + 1:
            list_moves(state)
        return harness_of(state).allowed.count

    def move_at(state: State, number: int) -> Move:
        move_count(state)
        return unpacked(harness_of(state).allowed.moves[number])

    return Referee(fault_of, move_count, move_at)


def _is_a_built_ins(state: State) -> bool:
    harness = harness_of(state)
    is_handed = harness.handed_before == state.moves_made + 1 and load_move(harness.handed) == load_move(
        state.move
    )
    return agent_at(harness.agent).is_built_in or is_handed


def overruler(
    referee: Referee, points: HookPoints, apply: Callable[[Any, Move], None], counts: int
) -> Callable[[Any, int], int]:
    """`counts` is where the state counts overruled moves, or 0 if no rule is new to the built-ins."""
    (fault_of, move_count, move_at), second_choice = referee, points.second_choice

    @out_of_line
    def blame(state: State, fault: int) -> int:
        move_count(state)  # raises if the rules are to blame
        return fault

    @out_of_line
    def overrule(state: State, fault: int) -> int:
        if fault == RAISED:
            blame(state, fault)
        is_forgiven = agent_at(harness_of(state).agent).bindings[0].is_forgiven
        if not (is_forgiven if fault == RAISED else _is_a_built_ins(state)):
            return blame(state, fault)
        move = second_choice(state, load_move(state.move))
        if fault_of(state, move):
            move = move_at(state, 0)
        in_python(announce, state, OVERRULED, fault)
        whole_at(address_of(state) + counts + 8 * state.seat).value += 1
        store_move(state.move, move)
        in_python(announce, state, CHOSEN)
        state.moves_made += 1
        apply(state, move)
        return LEGAL

    return overrule if counts else blame
