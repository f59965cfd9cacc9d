"""Plays `champion`'s search with weights that can change, and keeps a journal of what it chose."""

from typing import Annotated

from simulator.engine.primitives.structs import Int32, Struct, struct, struct_at
from simulator.skipbo import Move, Params, Random, View, param, pass_turn, strategy
from strategies.skipbo._basics import side_stock
from strategies.skipbo._features import MOST_FEATURES, PHASES, ROWS, TO_DISCARD
from strategies.skipbo._lookahead import UNSCORED, Lookahead, appraise, think, try_discards
from strategies.skipbo._plan import next_move, read_move, under_way
from strategies.skipbo._position import read_position
from strategies.skipbo._scorer import STOCK_CARD, UNITS, WORDS, Scorer, score

MOST_ENTRIES = 100_000
POSITIONS, STOPS = 100, 2
STOP_SAMPLING = 0.3


@struct
class Entry(Struct):
    game: int  # counts the games in which a learner has moved
    seat: int
    phase: int
    score: float  # in cards; for TO_DISCARD, that of the best discard
    lead: float  # over the average opponent, once the chosen line is played
    catch_up: float  # the lead lost if the nearest opponent plays out their stock
    feature_count: int
    features: Annotated[list[Int32], MOST_FEATURES]


@struct
class Desk(Struct):
    """Shared by the trainer and every learner at the table. It also serves as their `Scorer`."""

    rows: Annotated[list[Annotated[list[int], WORDS]], ROWS + 1]
    heads: Annotated[list[Annotated[list[int], UNITS + 1]], PHASES]
    opening_seats: int  # in each game, the first learner to move sits in one of these
    games: int
    entry_count: int
    entries: Annotated[list[Entry], MOST_ENTRIES]


desk_at = struct_at(Desk)


class Address(Params):
    desk: int = param(0, 0, 2**59)


def write_entry(view: View, memory: Lookahead, desk: Desk, phase: int, value: int, gain: int) -> None:
    """Records the position described last."""
    if desk.entry_count == MOST_ENTRIES:
        return
    entry = desk.entries[desk.entry_count]
    desk.entry_count += 1
    entry.game = desk.games - 1
    entry.seat, entry.phase, entry.score = view.me, phase, value / STOCK_CARD
    total, opponents, nearest = 0, 0, 1 << 30
    for seat in range(view.players):
        if seat != view.me and seat != view.partner:
            total, opponents = total + side_stock(view, seat), opponents + 1
            nearest = min(nearest, side_stock(view, seat))
    entry.lead = total / opponents - side_stock(view, view.me) + gain
    entry.catch_up = nearest / opponents * (2 if view.rules.teams else 1)
    entry.feature_count = memory.feature_count
    for number in range(memory.feature_count):
        entry.features[number] = memory.features[number]


def record_choice(view: View, memory: Lookahead, desk: Desk, scorer: Scorer) -> None:
    phase, position = memory.best_phase, read_position(memory.positions, memory.best_number)
    with_gain = appraise(view, memory, scorer, phase, position, read_move(memory.best_move, 0))
    value = score(memory, scorer, phase)
    write_entry(view, memory, desk, phase, value, (with_gain - value) // STOCK_CARD)


def record_stop(view: View, memory: Lookahead, desk: Desk, scorer: Scorer, number: int) -> None:
    """Teaches the score before a discard to match the score after the best one."""
    value = try_discards(view, memory, scorer, number)
    appraise(view, memory, scorer, TO_DISCARD, read_position(memory.positions, number), pass_turn())
    write_entry(view, memory, desk, TO_DISCARD, value, 0)


@strategy
def learner(view: View, params: Address, memory: Lookahead, rng: Random) -> Move:
    if under_way(view, memory):
        return next_move(memory)
    desk = desk_at(params.desk)
    desk.games += memory.searches == 0 and view.me < desk.opening_seats
    scorer: Scorer = desk  # type: ignore[assignment]
    move = think(view, memory, scorer, POSITIONS, STOPS)
    if memory.best_score != UNSCORED:
        chosen, other = memory.best_number, rng.below(memory.found)
        stopped = memory.best_phase > TO_DISCARD
        record_choice(view, memory, desk, scorer)
        if stopped:
            value = memory.best_score
            appraise(view, memory, scorer, TO_DISCARD, read_position(memory.positions, chosen), pass_turn())
            write_entry(view, memory, desk, TO_DISCARD, value, 0)
        if memory.stop_scores[other] != UNSCORED and rng.chance(STOP_SAMPLING):
            record_stop(view, memory, desk, scorer, other)
    return move
