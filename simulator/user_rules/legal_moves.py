"""Which moves are legal under users' rules, and what a built-in does when its own is not."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..core.game import Game
from ..core.harness import LEGAL, MAX_MOVES, RAISED, MoveList, agent_at, harness_of
from ..core.hook_files import Hook, RuleError
from ..core.primitives.hints import in_python, out_of_line
from ..core.primitives.structs import address_of
from ..core.state import Move, State, load_move, packed, store_move, unpacked
from ..core.steps import CHOSEN, NOT_LISTED, OVERRULED, announce
from ..core.tabletop import FIRST_OWN_KIND, MOST_IN_A_FIELD, HookPoints, offer_in
from ..players.dependencies import used_by
from .chains import FIRST_FORBIDDEN, Chains, count_for
from .moves import each_move, fitting, kind_of

NOT_OFFERED, NOT_ASKED_FOR = FIRST_FORBIDDEN - 1, FIRST_FORBIDDEN - 2
BROKEN_RULES = {
    NOT_LISTED: "the rules do not allow it",
    NOT_OFFERED: "the rules do not offer that move now",
    NOT_ASKED_FOR: "a rule has asked for one of its own moves. Choose among view.legal_move(number)",
}
_WORD = 63  # bits, besides its sign
_Lister = Callable[[Any, MoveList, int], None]
_Test = Callable[[Any, Move], bool]


class NoLegalMove(RuleError):
    pass


class Referee(NamedTuple):
    fault_of: Callable[[Any, Move], int]
    move_count: Callable[[Any], int]
    move_at: Callable[[Any, int], Move]
    first_move: Callable[[Any], Move]  # quicker than `move_at`


def _holds(moves: MoveList, move: Move) -> bool:
    found, wanted = False, packed(move)
    for number in range(moves.count):
        found |= moves.moves[number] == wanted
    return found and 0 <= move.kind | move.card | move.source | move.target <= MOST_IN_A_FIELD


def _was_given(state: State, move: Move) -> bool:
    """Whether it is the latest that the strategy took from this decision's list of legal moves."""
    allowed = harness_of(state).allowed
    is_listed = allowed.made_before == state.moves_made + 1 and allowed.latest < allowed.count
    return is_listed and unpacked(allowed.moves[allowed.latest]) == move


def _listed_moves(game: Game, chains: Chains) -> Iterator[tuple[Hook, int]]:
    """Those that the engine offers by the types of their arguments, each with the number of its file."""
    offers = [hook.function for hook, _ in chains.hooks if hook.kind == "offer"]
    offered = {getattr(use.value, "kind", 0) for uses in used_by(offers).values() for use in uses}
    for number, file in enumerate(chains.files):
        lists_all = file is game.file and (game.zones or not any(one.kind == "offer" for one in file.hooks))
        for hook in (one for one in file.hooks if one.kind == "move" and kind_of(one.name) not in offered):
            if lists_all or any(one.move == hook for one in file.hooks):
                yield hook, number


def _offered_if_it_fits(hook: Hook, file: int, game: Game, otherwise: _Test) -> _Test:
    kind, fits = kind_of(hook.name), fitting(hook, game.zones)

    def is_offered(state: State, move: Move) -> bool:
        if move.kind != kind:
            return otherwise(state, move)
        return (state.asker == 0 or state.asker == file + 1) and fits(state, move)

    return is_offered


def _listing(each: Callable[[State], bool], file: int, later: _Lister) -> _Lister:
    def list_from_here(state: State, moves: MoveList, enough: int) -> None:
        if moves.count < enough and (state.asker == 0 or state.asker == file + 1):
            each(state)
        later(state, moves, enough)

    return list_from_here


def _is_about_arguments(chains: Chains) -> Callable[[int], bool]:
    """Its function takes a fault. A `when` that takes no argument rules out every form of its move."""
    whole = sum(1 << n for hook, _, n, _ in chains.of("when") if not hook.own_arguments and n < _WORD)
    return lambda fault: not (0 <= fault - FIRST_FORBIDDEN < _WORD and whole >> fault - FIRST_FORBIDDEN & 1)


def referee_of(game: Game, points: HookPoints, chains: Chains, for_hooks: bool = False) -> Referee:
    """`for_hooks` makes one with lists of its own, which a hook may ask at any time."""
    base_fault, base_count, base_move = game.steps.fault_of, game.steps.move_count, game.steps.move_at
    forbidden, offer_all, card_in = chains.forbidding(), chains.offering(), points.card_in
    listed, has_offers = [*_listed_moves(game, chains)], any(chains.of("offer"))
    is_own, is_about_arguments = bool(game.file), _is_about_arguments(chains)
    sifts = not is_own or for_hooks or bool(listed) or any(chains.of("forbid", "when"))

    def legal_moves(state: State) -> MoveList:
        return harness_of(state).offers if for_hooks else harness_of(state).allowed

    def own_offers(state: State) -> MoveList:
        harness = harness_of(state)
        offers = harness.games_offers if for_hooks else harness.own_offers if sifts else harness.allowed
        if has_offers and offers.made_before != state.moves_made + 1:
            outer, offers.count, harness.offering = harness.offering, 0, address_of(offers)
            offer_all(state, load_move(state.move), state.seat, 0)
            harness.offering = outer
            offers.made_before = state.moves_made + 1 if sifts or offers.count else 0
        return offers

    is_offered: _Test = lambda state, move: has_offers and _holds(own_offers(state), move)  # noqa: E731
    for hook, file in reversed(listed):
        is_offered = _offered_if_it_fits(hook, file, game, is_offered)

    def fault_of(state: State, move: Move) -> int:
        if is_own and not for_hooks and _was_given(state, move):
            return LEGAL
        if move.kind >= FIRST_OWN_KIND:
            fault = LEGAL if is_offered(state, move) else NOT_OFFERED
        else:
            fault = NOT_ASKED_FOR if state.asker else base_fault(state, move)
        return fault or forbidden(state, move, state.seat, card_in(state, move))

    def sift(state: State, move: Move) -> bool:
        """False if no other form of the move can be legal."""
        fault, moves = forbidden(state, move, state.seat, card_in(state, move)), legal_moves(state)
        offer_in(moves, move, fault == LEGAL)
        return is_about_arguments(fault)

    sift_listed: _Lister = lambda state, moves, enough: None  # noqa: E731
    for hook, file in reversed(listed):
        sift_listed = _listing(each_move(hook, game.zones, sift), file, sift_listed)

    @out_of_line
    def list_moves(state: State, enough: int) -> None:
        """It may stop once it has `enough`."""
        allowed, own = legal_moves(state), own_offers(state)
        if sifts:
            allowed.count = 0
            for number in range(0 if state.asker else base_count(state)):
                sift(state, base_move(state, number))
            for number in range(own.count if has_offers else 0):
                sift(state, unpacked(own.moves[number]))
            sift_listed(state, allowed, enough)
        if not (allowed.count or for_hooks):
            raise NoLegalMove
        allowed.made_before = state.moves_made + 1 if allowed.count < enough else 0

    def move_count(state: State) -> int:
        if legal_moves(state).made_before != state.moves_made + 1:
            list_moves(state, MAX_MOVES + 1)
        return legal_moves(state).count

    def move_at(state: State, number: int) -> Move:
        move_count(state)
        return unpacked(legal_moves(state).moves[number])

    def first_move(state: State) -> Move:
        list_moves(state, 1)
        return unpacked(legal_moves(state).moves[0])

    return Referee(fault_of, move_count, move_at, first_move)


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
    move_count, first_move, second_choice = referee.move_count, referee.first_move, points.second_choice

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
        if not move.kind:
            move = first_move(state)
        in_python(announce, state, OVERRULED, fault)
        count_for(state, counts, state.seat)
        store_move(state.move, move)
        in_python(announce, state, CHOSEN)
        state.moves_made += 1
        apply(state, move)
        return LEGAL

    return overrule if counts else blame
