"""Plays `champion`'s search with weights that can change, and keeps a journal of what it chose."""

from typing import Annotated

import numpy as np

from simulator.core.primitives.structs import Int32, Struct, caster, struct, struct_at
from simulator.players.declarations import PlainMemory, _ArrayField
from simulator.skipbo import (
    DISCARD,
    Memory,
    Move,
    Params,
    Random,
    View,
    ends_turn,
    param,
    pass_turn,
    strategy,
)
from simulator.vectors import UNITS, add_row, from_row
from strategies.skipbo._basics import side_stock
from strategies.skipbo._features import note_builds, note_cards, note_setting
from strategies.skipbo._lookahead import UNSCORED, Lookahead, think, try_discards
from strategies.skipbo._network import BLANK, NEW_STOCK_CARD, STOCK_CARD, TO_DISCARD, TURN_OVER, Scorer, score
from strategies.skipbo._plan import next_move, under_way, unpack
from strategies.skipbo._position import Position, after, present_position, read_position, without

MOST_ENTRIES = 100_000
MOST_FEATURES = 104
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
    """Shared by the trainer and every learner at the table."""

    weights: int  # their address
    opening_seats: int  # in each game, the first learner to move sits in one of these
    games: int
    entry_count: int
    entries: Annotated[list[Entry], MOST_ENTRIES]


class Shelf(Memory):
    weights = _ArrayField(np.int16, (BLANK + 1, UNITS))


desk_at, shelf_at = struct_at(Desk), caster(Shelf, lambda address: PlainMemory(Shelf, address))


class Address(Params):
    desk: int = param(0, 0, 2**59)


def list_row(count: int, entry: Entry, row: int) -> int:
    entry.features[count] = row
    return count + 1


def describe(view: View, memory: Lookahead, scorer, start, phase: int, position: Position, ending: Move):
    builds = note_builds(view, memory, scorer, note_setting(view, memory, scorer, start), phase, position)
    return note_cards(view, memory, scorer, builds, phase, position, ending)


def write_entry(
    view: View, memory: Lookahead, desk: Desk, phase: int, position: Position, ending: Move, value: int
) -> None:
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
    entry.lead = total / opponents - side_stock(view, view.me) + (phase == NEW_STOCK_CARD)
    entry.catch_up = nearest / opponents * (2 if view.rules.teams else 1)
    entry.feature_count = describe(view, memory, Scorer(entry, list_row), 0, phase, position, ending)


def record_choice(view: View, memory: Lookahead, desk: Desk, scorer: Scorer) -> None:
    phase, position, ending = memory.best_phase, present_position(view), pass_turn()
    for step in range(memory.best_length):
        move = unpack(memory.plan[step])
        position, ending = (position, move) if ends_turn(move) else (after(view, position, move), ending)
    ended = without(position, ending.card, int(ending.kind == DISCARD))
    sums = describe(view, memory, scorer, from_row(scorer.weights, BLANK), phase, ended, ending)
    write_entry(view, memory, desk, phase, ended, ending, score(scorer, sums, phase))
    if phase == TURN_OVER:
        write_entry(view, memory, desk, TO_DISCARD, position, pass_turn(), memory.best_score)


def record_stop(view: View, memory: Lookahead, desk: Desk, scorer: Scorer, number: int) -> None:
    """Teaches the score before a discard to match the score after the best one."""
    memory.best_score = -UNSCORED  # so that the plan stands
    setting = note_setting(view, memory, scorer, from_row(scorer.weights, BLANK))
    value = try_discards(view, memory, scorer, setting, number)
    write_entry(view, memory, desk, TO_DISCARD, read_position(memory.positions, number), pass_turn(), value)


@strategy
def learner(view: View, params: Address, memory: Lookahead, rng: Random) -> Move:
    if under_way(view, memory):
        return next_move(memory)
    desk = desk_at(params.desk)
    desk.games += memory.watched_at == 0 and view.me < desk.opening_seats
    scorer = Scorer(shelf_at(desk.weights).weights, add_row)
    move = think(view, memory, scorer, POSITIONS, STOPS)
    if memory.best_score != UNSCORED:
        other = rng.below(memory.found)
        record_choice(view, memory, desk, scorer)
        if memory.stock_cost > 0 and memory.stop_scores[other] != UNSCORED and rng.chance(STOP_SAMPLING):
            record_stop(view, memory, desk, scorer, other)
    return move
