"""A game's steps under users' rules: each move, with the hooks round it and all that they ask for."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..core import streams
from ..core.books import RuleError
from ..core.description import FIRST_TO_MOVE
from ..core.flow import finish
from ..core.harness import forget_moves, harness_of
from ..core.moves import Move, load_move
from ..core.state import STALLED, WON
from ..core.steps import Steps, digest_of_bytes
from ..core.streams import Stream
from ..core.tabletop import END_GAME, END_ROUND, END_TURN, FIRST_OWN_KIND, Seams
from ..primitives.hints import out_of_line
from ..primitives.structs import address_of
from .chains import Chains, whole_at
from .refereeing import Referee, mender

_TURNS = 1 << 32  # more than any round has


class EndlessTurn(RuleError):
    pass


def _wished_seat(state: Any, otherwise: int) -> int:
    seat, state.wished_seat = state.wished_seat, 0
    if state.wishes & (END_ROUND | END_GAME):
        state.turn_limit = state.turn  # so that no turn begins
    return seat - 1 if seat else otherwise


def _finish_as_wished(state: Any) -> None:
    finish(state, WON if state.wished_winners else STALLED, state.wished_winners)


def places(chains: Chains, referee: Referee) -> dict[str, Callable[..., Any]]:
    """What a state with rules does at the places that a game's steps leave for them."""
    dealt, passed, ended = map(chains.acting, ("after_deal", "after_turn", "after_round"))
    rescored, fault_of = chains.rescoring(), referee.fault_of
    books = chains.books if any("rng" in hook.arguments for hook, _ in chains.hooks) else 0

    def start_dice(state: Any, turn: int) -> None:
        """Afresh for each turn, so that variants meet the same luck even after their play has differed."""
        for book in range(books):
            streams.start(state.dice[book], state.key, streams.RULES + book, state.round * _TURNS + turn)

    def after_deal(state: Any, first: int) -> int:
        state.wishes = state.asker = state.owed = state.wished_seat = 0
        state.seat = first
        start_dice(state, 0)
        dealt(state, load_move(state.move), first, 0)
        return _wished_seat(state, first)

    def after_turn(state: Any, following: int) -> int:
        passed(state, load_move(state.move), state.seat, 0)
        state.wishes &= ~END_TURN
        start_dice(state, state.turn)
        return _wished_seat(state, following)

    def rescore(state: Any, scores: Any, seats: int) -> None:
        rescored(state, load_move(state.move), scores, seats)

    def after_round(state: Any) -> None:
        ended(state, load_move(state.move), state.seat, 0)
        if state.wishes & END_GAME:
            _finish_as_wished(state)

    def allows(state: Any, move: Move) -> bool:
        return not fault_of(state, move)

    return {one.__name__: one for one in (after_deal, after_turn, rescore, after_round, allows)}


def _runner(steps: Steps, seams: Seams, chains: Chains) -> Callable[[Any, int], None]:
    go_on, end_turn, end_round, is_decided = seams.go_on, seams.end_turn, seams.end_round, seams.is_decided
    cut_short, opened, measured = (
        steps.cut_short,
        chains.acting("before_turn"),
        chains.measuring(by_move=False),
    )
    at_end, opens_turns = seams.at_end, any(chains.of("before_turn"))

    def is_new_turn(state: Any) -> bool:
        return opens_turns and state.turns_opened != state.row.turns + state.turn

    @out_of_line
    def do_the_rest(state: Any) -> None:
        while not state.is_over:
            if state.wishes & END_GAME:
                _finish_as_wished(state)
            elif state.wishes & END_ROUND or is_decided(state):
                end_round(state)
            elif not state.move_limit:
                cut_short(state)
            elif state.asker:
                return
            elif state.wishes:
                state.owed = 0
                end_turn(state)
            elif is_new_turn(state):
                state.turns_opened = state.row.turns + state.turn
                opened(state, load_move(state.move), state.seat, 0)
            elif state.owed:
                kind, state.owed = state.owed, 0
                go_on(state, kind)
            else:
                return
        at_end(state)
        measured(state, load_move(state.move), 0, 0)

    def run_on(state: Any, kind: int) -> None:
        """From a move of this kind, or from none, to the next decision."""
        if state.wishes | state.asker or is_decided(state):
            state.owed = kind
            do_the_rest(state)
        else:
            if kind:
                go_on(state, kind)
            if state.wishes or not state.move_limit or is_new_turn(state):
                do_the_rest(state)
        harness_of(state).offers.made_before = 0  # a hook may have listed them in mid-move

    def run_on_unasked(state: Any, kind: int) -> None:
        """Where no hook can ask for anything."""
        if kind:
            go_on(state, kind)
        if not state.move_limit:
            do_the_rest(state)
        harness_of(state).offers.made_before = 0

    only_looks = all(hook.kind in ("forbid", "measure", "value") for hook, _ in chains.hooks)
    return run_on_unasked if only_looks else run_on


def ruled_steps(steps: Steps, seams: Seams, chains: Chains, referee: Referee, counts: bool) -> Steps:
    """`counts` is whether each seat's moves, and those overruled, are logged."""
    base_start, base_cut, base_resample = steps.start, steps.cut_short, steps.resample
    make, card_in, run_on = seams.make, seams.card_in, _runner(steps, seams, chains)
    make_own, before, after = chains.making(), chains.plain("before_move"), chains.acting("after_move")
    measured, resampled, books = chains.measuring(by_move=True), chains.plain("resample"), chains.books
    moves, overruled = (chains.column_start(f"{key}_0") if counts else 0 for key in ("moves", "overruled"))
    first_to_move = chains.column_start(FIRST_TO_MOVE)

    def start(state: Any) -> None:
        base_start(state)
        run_on(state, 0)
        whole_at(address_of(state) + first_to_move).value = state.seat

    def apply(state: Any, move: Move) -> None:
        seat, card, kind = state.seat, card_in(state, move), move.kind
        if moves:
            whole_at(address_of(state) + moves + 8 * seat).value += 1
        measured(state, move, seat, card)
        before(state, move, seat, card)
        if kind < FIRST_OWN_KIND:
            make(state, move)
        else:
            harness_of(state).may_make, state.asker = not state.asker, 0
            make_own(state, move, seat, card)
            harness_of(state).may_make, kind, state.owed = False, state.owed, 0
        after(state, move, seat, card)
        run_on(state, kind)

    @out_of_line
    def cut_short(state: Any) -> None:
        """Only the cap on a turn's moves comes here."""
        if state.move.kind >= FIRST_OWN_KIND:
            raise EndlessTurn
        base_cut(state)
        run_on(state, 0)

    def resample(state: Any, seat: int, stream: Stream) -> None:
        base_resample(state, seat, stream)
        for book in range(books):
            # The stream stays as the base game leaves it, so that an idle rule changes no imagined world.
            streams.start(state.dice[book], stream.state, streams.RULES + book, 0)
        resampled(state, load_move(state.move), seat, 0)
        forget_moves(harness_of(state))

    return replace(
        steps,
        start=start,
        move_count=referee.move_count,
        move_at=referee.move_at,
        broken_rule=referee.fault_of,
        apply=apply,
        cut_short=cut_short,
        resample=resample,
        digest=digest_of_bytes,
        value=chains.valuing() or steps.value,
        mend=mender(referee, seams, apply, overruled),
    )
