"""A game's steps: the few functions that are its rules, what they call on, and what is built from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import streams
from .harness import HISTORY, LEGAL, MAX_MOVES, Harness, S, forget_moves, harness_of
from .primitives.bits import count_bits
from .primitives.hints import out_of_line
from .primitives.structs import address_of, call, word_at
from .standings import has_seat
from .state import CAPPED, DRAWN, Move, State, load_move, make_move, packed, store_move, unpacked
from .streams import Stream

MOST_MOVES_IN_A_TURN = 1001
# The engine's notices. A game's own count from 0. CHOSEN comes just before a move is checked and made.
TURN_BEGAN, CHOSEN, OVERRULED, ACTING, ACTED, SAID = range(-1, -7, -1)
NOT_LISTED = 1
NO_VALUE = -math.inf
_AFTER_MOVE = State.move_limit.offset  # type: ignore[attr-defined]


@out_of_line
def _tell_observer(harness: Harness, notice: int, first: int, second: int, third: int) -> None:
    harness.details[0], harness.details[1], harness.details[2] = first, second, third
    call(harness.observer, notice)


def announce(state: State, notice: int, first: int = 0, second: int = 0, third: int = 0) -> None:
    """Tells the game's narrator of something that has happened, if the game is being told."""
    if harness_of(state).observer:
        _tell_observer(harness_of(state), notice, first, second, third)


def finish(state: State, outcome: int, winners: int) -> None:
    state.row.turns += state.turn
    state.row.outcome, state.row.winners = outcome, winners
    state.is_over, state.move_limit = True, 0


def begin_round(state: State, most_rounds: int, most_turns: int) -> bool:
    """Starts the round's stream of cards. False if the match has had its rounds, and is now over."""
    row = state.row
    if row.rounds == most_rounds:
        finish(state, CAPPED, 0)
        return False
    harness_of(state).standing_after_round[row.rounds & HISTORY - 1] = state.standing
    row.turns += state.turn
    state.round, state.turn, state.turn_limit, state.is_match = row.rounds, 0, most_turns, most_rounds > 1
    row.rounds += 1
    streams.start(state.cards, state.key, streams.CARDS, state.round)
    return True


def begin_turn(state: State, seat: int) -> bool:
    """False if the round has had its turns. The engine then calls the game's `cut_short`."""
    if state.turn == state.turn_limit:
        state.move_limit = 0
        return False
    harness = harness_of(state)
    harness.standing_after_turn[state.turn & HISTORY - 1] = state.standing
    harness.agent = harness.seated[seat]
    state.turn += 1
    state.seat, state.move_limit = seat, state.moves_made + MOST_MOVES_IN_A_TURN
    announce(state, TURN_BEGAN)
    return True


def moves_in_turn(state: State) -> int:
    """The one that is being made included."""
    return state.moves_made - state.move_limit + MOST_MOVES_IN_A_TURN


def follow_lead(state: State, ahead: int, side_size: int) -> None:
    """Counts a change of the leading side. A tie leaves the lead where it was."""
    if count_bits(ahead) == side_size:
        state.row.lead_changes += state.leader != 0 and ahead != state.leader
        state.leader = ahead


def shuffle_afresh(state: State, stream: Stream, cards: list[int], size: int) -> None:
    """For `resample`: sorts before it shuffles, so that the result owes nothing to the cards' true order."""
    counts, card = harness_of(state).card_counts, 0
    for position in range(size):
        counts[cards[position]] += 1
    for position in range(size):
        while not counts[card]:
            card += 1
        counts[card] -= 1
        cards[position] = card
    streams.shuffle(stream, cards, size)


def offer(state: State, move: Move) -> None:
    """Each field of the move must be from 0 to 32,767."""
    offers = harness_of(state).offers
    offers.moves[offers.count & MAX_MOVES - 1] = packed(move)
    offers.count += 1


def listed(offer_all: Callable[[S], None]) -> tuple[Callable[[S], int], Callable[[S, int], Move]]:
    """`move_count` and `move_at`, from a function that calls `offer` with each legal move."""

    @out_of_line
    def move_count(state: S) -> int:
        offers = harness_of(state).offers
        if offers.made_before != state.moves_made + 1:
            offers.made_before, offers.count = state.moves_made + 1, 0
            offer_all(state)
        return offers.count

    def move_at(state: S, number: int) -> Move:
        if harness_of(state).offers.made_before != state.moves_made + 1:
            move_count(state)
        return unpacked(harness_of(state).offers.moves[number])

    return move_count, move_at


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
