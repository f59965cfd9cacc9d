"""What a game's steps call on: rounds and turns with their caps, the result, notices and lists of moves."""

from collections.abc import Callable

from . import streams
from .harness import HISTORY, MAX_MOVES, Harness, MoveList, S, harness_of
from .moves import Move, packed, unpacked
from .primitives.bits import count_bits
from .primitives.hints import out_of_line
from .primitives.structs import call
from .state import CAPPED, State
from .streams import Stream

MOST_MOVES_IN_A_TURN = 1001
# The engine's notices. A game's own count from 0. CHOSEN comes just before a move is checked and made.
TURN_BEGAN, CHOSEN, OVERRULED, ACTING, ACTED, SAID = range(-1, -7, -1)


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


def add_move(moves: MoveList, move: Move) -> None:
    """Each field of the move must be from 0 to 32,767."""
    moves.moves[moves.count & MAX_MOVES - 1] = packed(move)
    moves.count += 1


def offer(state: State, move: Move) -> None:
    add_move(harness_of(state).offers, move)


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
