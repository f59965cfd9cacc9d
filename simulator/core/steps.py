"""The few functions that are a game's rules, and what the engine builds from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import streams
from .flow import finish
from .harness import LEGAL, forget_moves, harness_of
from .moves import Move, load_move, make_move, store_move
from .primitives.bits import count_bits
from .primitives.structs import address_of, word_at
from .standings import has_seat
from .state import CAPPED, DRAWN, State
from .streams import Stream

NOT_LISTED = 1
NO_VALUE = -math.inf
_AFTER_MOVE = State.move_limit.offset  # type: ignore[attr-defined]


class BrokenRules(dict[int, str]):
    """What is wrong with a move, by the number that a game's `broken_rule` gives."""

    def add(self, words: str) -> int:
        self[len(self) + 1] = words
        return len(self)


def _nothing_is_hidden(state: State, seat: int, stream: Stream) -> None:
    pass


def share_of_win(state: State, seat: int) -> float:
    """Partners, like any who tie, share it."""
    if state.row.outcome == DRAWN:
        return 1 / state.players
    return 1 / count_bits(state.row.winners) if has_seat(state.row.winners, seat) else 0.0


def seen_move(state: State, seat: int) -> Move:
    """The latest move, with 0 for any numbers that the seat may not know."""
    return make_move(state.move.kind, 0, 0, 0) if has_seat(state.hidden_from, seat) else load_move(state.move)


def digest_of_bytes(state: State) -> int:
    """All but the latest move, and what lies before it."""
    digest = 0
    for offset in range(_AFTER_MOVE, harness_of(state).used_size - 7, 8):
        digest = streams.mix(digest ^ word_at(address_of(state) + offset))
    return digest


def _turn_to(state: State, seat: int) -> None:
    state.seat = seat


@dataclass(frozen=True, eq=False)
class Steps:
    """Plain functions over the game's state, which run as Python and compiled."""

    start: Callable[[Any], None]  # deals, and runs on to the first decision
    move_count: Callable[[Any], int]
    move_at: Callable[[Any, int], Move]
    apply: Callable[[Any, Move], None]  # makes a legal move, and runs on to the next decision or the result
    resample: Callable[[Any, int, Stream], object] = _nothing_is_hidden  # deals again what a seat cannot know
    lean: Callable[[Any, int, Stream], None] = _nothing_is_hidden  # then makes it what sensible play leaves
    broken_rule: Callable[[Any, Move], int] | None = None  # or LEGAL; quicker than a search of the moves
    # Ends a round that has met a cap, and runs on.
    cut_short: Callable[[Any], None] = lambda state: finish(state, CAPPED, 0)
    # The seats that trailed, from an earlier `standing`.
    last_place: Callable[[Any, int], int] = lambda state, standing: standing
    worth: Callable[[Any, int], float] = share_of_win  # of a game that is over, to a seat
    value: Callable[[Any, int], float] = lambda state, seat: NO_VALUE  # a guess at that, if it has one yet
    turn_to: Callable[[Any, int], None] = _turn_to  # in a copy, so that its view is another seat's
    digest: Callable[[Any], int] = digest_of_bytes  # may be equal wherever a sure win in this turn is as near
    usual_kinds: tuple[int, ...] = ()  # of move, the commonest first; the loop is made quicker for them
    # May make a move in place of a faulty one, and give LEGAL.
    overrule: Callable[[Any, int], int] = lambda state, fault: fault

    @cached_property
    def fault_of(self) -> Callable[[Any, Move], int]:
        move_count, move_at = self.move_count, self.move_at

        def search(state: State, move: Move) -> int:
            for number in range(move_count(state)):
                if move_at(state, number) == move:
                    return LEGAL
            return NOT_LISTED

        return self.broken_rule or search

    @cached_property
    def begin(self) -> Callable[[Any, int], None]:
        """Takes a blank state to its first decision, with the luck of a key."""
        start = self.start

        def begin(state: State, key: int) -> None:
            _seed(state, key)
            start(state)

        return begin

    @cached_property
    def step(self) -> Callable[[Any, Move], None]:
        """Makes a legal move as the engine's loop would."""
        apply, cut_short = self.apply, self.cut_short

        def step(state: State, move: Move) -> None:
            store_move(state.move, move)
            state.moves_made += 1
            apply(state, move)
            while not state.is_over and state.moves_made >= state.move_limit:
                cut_short(state)

        return step

    @cached_property
    def imagine(self) -> Callable[[Any, int, int], None]:
        """Makes a state one that a seat cannot tell from it, with none of the real one's luck to come."""
        resample = self.resample

        def imagine(state: State, seat: int, key: int) -> None:
            _seed(state, key)
            streams.start(state.cards, key, streams.IMAGINED, 0)
            store_move(state.move, seen_move(state, seat))
            resample(state, seat, state.cards)
            forget_moves(harness_of(state))

        return imagine


def _seed(state: State, key: int) -> None:
    state.key = key
    for seat in range(state.players):
        streams.start(state.lapses[seat], key, streams.LAPSES, seat)
