"""All that is compiled for learners: one function for each game, which does the task of a `LearningJob`.

A harness is too large to give each of thousands of games its own. They take turns in one, and between
steps each keeps its position, and its players' dice and memories, in a *locker*.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from ..core import streams
from ..core.game import Game
from ..core.harness import LEGAL, Harness, agent_at, copy_state, harness_of
from ..core.loop import NEVER, game_starter, move_loop, seat_players
from ..core.primitives.bits import shift_right, signed, wrapping_multiply
from ..core.primitives.hints import out_of_line
from ..core.primitives.structs import (
    Address,
    Int32,
    Struct,
    address_of,
    copy_bytes,
    facade_at,
    fill_bytes,
    size_of,
    struct,
    struct_at,
    struct_of,
)
from ..core.state import (
    CAPPED,
    DRAWN,
    LOST,
    MAX_PLAYERS,
    LogRow,
    State,
    load_move,
    packed,
    store_move,
    unpacked,
)
from ..players.features import Feature, writer_of

OBSERVE, STEP, RECORD, SURVEY = range(4)  # tasks
NO_ACTION = -1
MOST_DEALS_SKIPPED = 1000
_SCATTER = signed(0x9E3779B97F4A7C15)
_RESULT_SIZE = size_of(LogRow)


@struct
class LearningJob(Struct):
    task: int
    state: Address
    at: int  # the row, which is a game for STEP and a decision for RECORD and SURVEY
    end: int
    observations: Address
    masks: Address
    rows: Address  # each `Slot` or `DecisionRow`, or for SURVEY the sizes of each kind of move's numbers
    unnumbered: int  # a packed legal move that has no action, or 0

    # The table's encoding.
    feature_count: int
    bounds: Address
    action_count: int
    moves: Address  # packed, for each seat and action
    buckets: Address  # for each seat, a hash table of actions
    bucket_bits: int

    lockers: Address  # for STEP
    locker_size: int
    sides: int  # how many
    refused: int  # the slot, from 1, whose action is illegal
    is_hopeless: bool  # deal after deal has ended before a learner could move
    is_playing: bool  # for RECORD and SURVEY: whether a game is under way
    games: int  # that have ended
    results: Address  # for RECORD: a `LogRow` for each game


@struct
class Slot(Struct):
    seed: int
    deal: int
    stride: int  # from one of its deals to the next
    action: int
    seating: Int32
    seat: Int32  # of the learner that is to move, or that moved last
    winners: Int32
    is_over: bool  # so that its next step starts its next deal
    is_held: bool  # it is only observed again, while others are reset
    terminated: bool
    truncated: bool
    reward: float  # of `seat`
    rewards: Annotated[list[float], MAX_PLAYERS]


@struct
class DecisionRow(Struct):
    game: int
    moves_made: int
    seat: int
    action: int


def _array_at(item: Any) -> Callable[[Address], Any]:
    return struct_at(struct_of("Array", {"items": item * (1 << 32)}))


_job_at = struct_at(LearningJob)
_bytes_at, _ints_at, _words_at = map(_array_at, (ctypes.c_uint8, ctypes.c_int32, ctypes.c_int64))
_floats_at, _slots_at, _decisions_at = map(_array_at, (ctypes.c_float, Slot, DecisionRow))


def reward_of(outcome: Any, winners: Any, seat: Any, sides: int) -> Any:
    """Where there is no payoff, for numbers or arrays. A draw lies its share of the way from -1 to 1."""
    return (
        2 * (winners >> seat & 1) - (winners != 0) - (outcome == LOST) + (outcome == DRAWN) * (2 / sides - 1)
    )


def first_bucket(move: int, bits: int) -> int:
    return shift_right(wrapping_multiply(move, _SCATTER), 64 - bits)


def _moves_of(job: LearningJob, seat: int) -> Any:
    return _words_at(job.moves + 8 * seat * job.action_count).items


def _buckets_of(job: LearningJob, seat: int) -> Any:
    return _ints_at(job.buckets + 4 * (seat << job.bucket_bits)).items


def _action_of(move: int, moves: list[int], buckets: list[int], bits: int) -> int:
    bucket = first_bucket(move, bits)
    while buckets[bucket] != NO_ACTION and moves[buckets[bucket]] != move:
        bucket = bucket + 1 & (1 << bits) - 1
    return buckets[bucket]


def _learners_seating(harness: Harness) -> int:
    """Each run of deals goes once round the table, from a random seat. So no series of seeds favours one."""
    count = harness.seating_count
    first = shift_right(streams.derive(streams.derive(harness.seed, 1), harness.deal // count), 32)
    return (first + harness.deal % count) % count


def _lend_memories(harness: Harness, players: int, room: Address) -> None:
    for number in range(players):
        agent = harness.agents[number]
        for bound in range(agent.binding_count):
            agent.bindings[bound].memory = room
            room += agent.bindings[bound].memory_size + 7 & -8


def locker_size(harness: Harness, players: int) -> int:
    bindings = [one for agent in harness.agents for one in agent.bindings[: agent.binding_count]]
    return harness.used_size + 8 * players + sum(one.memory_size + 7 & -8 for one in bindings)


def _has_illegal_action(job: LearningJob) -> bool:
    slots, masks = _slots_at(job.rows).items, _bytes_at(job.masks).items
    for number in range(job.at, job.end):
        action = slots[number].action
        is_legal = 0 <= action < job.action_count and masks[number * job.action_count + action] != 0
        if not (is_legal or slots[number].is_over or slots[number].is_held):
            job.refused = number + 1
            return True
    return False


def _as_float(value: float) -> float:
    """numba has no `float` of a bool."""
    return value + 0.0


def _observer(game: Game, features: Sequence[Feature]) -> Callable[[LearningJob, State], None]:
    view_at, move_count, move_at = facade_at(game.view_type), game.steps.move_count, game.steps.move_at
    write_features = writer_of(features, _as_float)

    @out_of_line
    def observe(job: LearningJob, state: State) -> None:
        row = _floats_at(job.observations + 4 * job.at * job.feature_count).items
        write_features(view_at(address_of(state)), _words_at(job.bounds).items, row)
        if not job.masks:
            return
        mask = job.masks + job.at * job.action_count
        fill_bytes(mask, 0, job.action_count)
        moves, buckets, bits = _moves_of(job, state.seat), _buckets_of(job, state.seat), job.bucket_bits
        for number in range(0 if state.is_over else move_count(state)):
            move = packed(move_at(state, number))
            action = _action_of(move, moves, buckets, bits)
            if action == NO_ACTION:
                job.unnumbered = move
            else:
                _bytes_at(mask).items[action] = 1

    return observe


def entry_of(game: Game, features: Sequence[Feature]) -> Callable[[Address], int]:
    """It gives 0 if the game raises, and leaves any other fault in the harness."""
    observe, state_at, steps = _observer(game, features), struct_at(game.state_type), game.steps
    start, play = out_of_line(game_starter(game.state_type, steps)), move_loop(steps, True)
    move_count, move_at, turn_to = steps.move_count, steps.move_at, steps.turn_to

    def payoff(job: LearningJob, state: State, seat: int) -> float:
        return worth(state, seat)

    def result(job: LearningJob, state: State, seat: int) -> float:
        return float(reward_of(state.row.outcome, state.row.winners, seat, job.sides))

    worth, reward = steps.worth, payoff if game.has_payoff else result

    def move(state: State) -> int:
        """Gives a fault, if any. A learner has no `decide`: its move is in `state.move` already."""
        return play(state, NEVER, state.moves_made + 1, not agent_at(harness_of(state).agent).decide)

    def let_others_move(state: State) -> int:
        fault = LEGAL
        while not (fault or state.is_over) and agent_at(harness_of(state).agent).decide:
            fault = move(state)
        return fault

    def start_next_deal(job: LearningJob, state: State, slot: Slot) -> int:
        """Skips those that end before a learner has moved."""
        harness = harness_of(state)
        for _ in range(MOST_DEALS_SKIPPED):
            slot.deal += slot.stride  # at once, so that a deal with a fault is not dealt again
            harness.deal = slot.deal
            harness.seating = _learners_seating(harness)
            start(state)
            fault = let_others_move(state)
            if fault or not state.is_over:
                return fault
        job.is_hopeless = harness.cancelled = True
        return LEGAL

    def step(job: LearningJob, state: State) -> int:
        harness, slot = harness_of(state), _slots_at(job.rows).items[job.at]
        locker, players = job.lockers + job.at * job.locker_size, state.players
        harness.seed, harness.deal = slot.seed, slot.deal
        dice, fault = _words_at(locker + harness.used_size).items, LEGAL
        _lend_memories(harness, players, address_of(dice) + 8 * players)
        if slot.is_over and not slot.is_held:
            fault = start_next_deal(job, state, slot)
        else:
            harness.seating = slot.seating
            seat_players(harness, players)
            copy_state(state, locker)
            for number in range(players):
                harness.agents[number].dice.state = dice[number]
            if not slot.is_held:
                store_move(state.move, unpacked(_moves_of(job, state.seat)[slot.action]))
                fault = move(state) or let_others_move(state)
        if fault:
            return fault
        if state.is_over:
            turn_to(state, slot.seat)
        observe(job, state)
        copy_bytes(locker, address_of(state), harness.used_size)
        for number in range(players):
            dice[number] = harness.agents[number].dice.state
        slot.seating, slot.seat = harness.seating, state.seat
        slot.is_over, slot.is_held = state.is_over, False
        slot.winners, slot.truncated = state.row.winners, state.is_over and state.row.outcome == CAPPED
        slot.terminated = state.is_over and not slot.truncated
        for seat in range(players):
            slot.rewards[seat] = reward(job, state, seat) if state.is_over else 0.0
        slot.reward = slot.rewards[slot.seat]
        job.at += 1
        return LEGAL

    def record(job: LearningJob, state: State) -> int:
        decision = _decisions_at(job.rows).items[job.at]
        decision.game, decision.moves_made, decision.seat = job.games, state.moves_made, state.seat
        observe(job, state)
        fault = move(state)
        made, seat = packed(load_move(state.move)), decision.seat
        decision.action = _action_of(made, _moves_of(job, seat), _buckets_of(job, seat), job.bucket_bits)
        if decision.action == NO_ACTION and not fault:
            job.unnumbered = made
        return fault

    def survey(job: LearningJob, state: State) -> int:
        sizes = _ints_at(job.rows).items
        for number in range(move_count(state)):
            legal = move_at(state, number)
            for field in range(3):
                sizes[3 * legal.kind + field] = max(sizes[3 * legal.kind + field], legal[1 + field] + 1)
        return move(state)

    def play_on(job: LearningJob, state: State) -> int:
        """Takes the harness's deals one decision further."""
        harness, fault = harness_of(state), LEGAL
        if not job.is_playing:
            start(state)
        if not state.is_over:
            fault = record(job, state) if job.task == RECORD else survey(job, state)
            job.at += 1
        job.is_playing = not state.is_over
        if state.is_over:
            if job.task == RECORD:
                copy_bytes(job.results + job.games * _RESULT_SIZE, address_of(state.row), _RESULT_SIZE)
            job.games += 1
            harness.seating = job.games % harness.seating_count
            harness.deal += harness.seating == 0
        return fault

    def do_task(address: Address) -> int:
        job = _job_at(address)
        state = state_at(job.state)
        harness = harness_of(state)
        if job.task == OBSERVE:
            observe(job, state)
            return 1
        if job.task == STEP and _has_illegal_action(job):
            return 1
        while job.at < job.end and not (harness.fault or harness.cancelled):
            if job.task == STEP:
                harness.fault = step(job, state)
            elif harness.deal < harness.end_deal:
                harness.fault = play_on(job, state)
            else:
                break
        return 1

    return do_task
