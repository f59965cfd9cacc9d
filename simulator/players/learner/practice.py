"""The compiled steps of training: a stretch of self-play with its gradient, and the update of the weights."""

from collections.abc import Callable
from typing import Any

from ...core import forward_model, streams
from ...core.harness import agent_at, harness_of
from ...core.primitives.hints import out_of_line
from ...core.primitives.structs import Address, address_of, clear, struct_at
from ...core.primitives.vectors import ROW_BYTES, filled, load, store
from ...core.standings import has_seat
from ...core.state import CAPPED, STALLED, State
from ..worlds import do_task
from .mind import (
    CACHE_LINE,
    FIRST_FREE,
    MIXING,
    MOST_ROWS,
    STEPS,
    WIDE,
    Course,
    Mind,
    Tally,
    course_at,
    forget_steps,
    has_room,
    mind_at,
)
from .network import learn_from, move_row

MINDS = 8  # in each update, however many cores there are, so that a seed gives the same weights anywhere
_MOST_MOVES = 64 * STEPS  # in a stretch, as there may be few decisions among them
_TRUST = 0.6  # in what a seat went on to get, as against what it next expected
_VALUE_WEIGHT = 3.0
Standing = Callable[[Any, int], int]


def leader(standing: Standing) -> Callable[[Mind, Any, int], float]:
    """Its function gives how far a seat's side stands ahead of the others, if there are others."""

    def lead(mind: Mind, state: State, seat: int) -> float:
        ours, theirs, partners = 0.0, 0.0, 0
        for other in range(state.players):
            is_partner = has_seat(mind.sides[seat], other)
            ours, partners = ours + is_partner * standing(state, other), partners + is_partner
            theirs += (not is_partner) * standing(state, other)
        return ours / partners - theirs / max(state.players - partners, 1)

    return lead


def as_value(course: Course, worth: float, lead: float) -> float:
    """A finished game, on the scale of what the network expects."""
    return (worth - course.middle) * course.per_worth + lead * course.per_lead


@out_of_line
def _learn(mind: Mind) -> None:
    """Each step aims at a blend of the values that its seat went on to see, and of the result."""
    course, known = course_at(mind.course), 0
    for back in range(mind.step_count):
        step = mind.steps[mind.step_count - 1 - back]
        later = mind.targets[step.seat]  # the next step's target, and its value
        if step.is_last:
            later[0] = later[1] = step.result
        elif not has_seat(known, step.seat):
            later[0] = later[1] = step.value
            known |= 1 << step.seat
            continue
        known |= 1 << step.seat
        later[0] = later[1] + _TRUST * (later[0] - later[1]) - course.cost
        later[1], surprise = step.value, later[0] - step.value
        mind.tally.steps += 1
        mind.tally.surprise += abs(surprise)
        if course.rate:
            surprise *= course.per_surprise
            learn_from(mind, step, surprise, _VALUE_WEIGHT * surprise)


def _deal(mind: Mind, state: State) -> None:
    """In some games one seat is sloppy, or the others would never learn to answer a poor move."""
    harness = harness_of(state)
    harness.deal += 1
    harness.seating = harness.deal % harness.seating_count
    do_task(state, forward_model.START)
    dice = harness.agents[0].dice
    is_sloppy = streams.uniform(dice) < course_at(mind.course).sloppy_games
    mind.sloppy = is_sloppy << streams.below(dice, state.players)


def _tally(tally: Tally, state: State, worth: float, lead: float, is_sloppy: bool) -> None:
    tally.results += 1
    tally.unfinished += state.row.outcome == STALLED or state.row.outcome == CAPPED
    tally.worth += worth
    tally.worth_squared += worth * worth
    tally.lead_squared += lead * lead
    tally.sloppy_results += is_sloppy
    tally.sloppy_worth += is_sloppy * worth


def practiser(state_type: type[State], standing: Standing) -> Callable[[Address], int]:
    """Its function takes a mind, whose game goes on from where it was. It gives 0 after a fault."""
    state_at, lead_of = struct_at(state_type), leader(standing)

    def note_results(mind: Mind, state: State) -> None:
        course, world = course_at(mind.course), harness_of(state).world
        for seat in range(state.players):
            world.seat = seat
            do_task(state, forward_model.ROLL_OUT)
            lead, step = lead_of(mind, state, seat), mind.steps[max(mind.latest[seat] - 1, 0)]
            if agent_at(harness_of(state).seated[seat]).bindings[0].room == address_of(mind):
                _tally(mind.tally, state, world.worth, lead, has_seat(mind.sloppy, seat))
            if mind.latest[seat]:
                step.is_last, mind.latest[seat] = True, 0
                step.result = as_value(course, world.worth, lead)

    def practise(address: Address) -> int:
        mind = mind_at(address)
        state, moves = state_at(mind.state), 0
        forget_steps(mind)
        clear(mind.latest)
        clear(mind.tally)
        while has_room(mind) and moves < _MOST_MOVES:
            if state.is_over:
                _deal(mind, state)
            else:
                do_task(state, forward_model.LET_MOVE)
            if state.is_over:
                note_results(mind, state)
            moves += 1
        _learn(mind)
        return 1

    return practise


def give_rows(minds: list[Address]) -> None:
    course = course_at(mind_at(minds[0]).course)
    for number in range(MINDS):
        mind = mind_at(minds[number])
        for place in range(mind.wanted_count):
            bucket = mind.wanted[place]
            rows = 1 if bucket & 1 else WIDE
            if not course.rows[bucket] and course.row_count + WIDE <= MOST_ROWS:
                course.rows[bucket], course.row_count = course.row_count, course.row_count + rows


def _update_row(minds: list[Address], course: Course, row: int) -> None:
    gradient, is_touched = filled(0.0), False
    for number in range(MINDS):
        mind = mind_at(minds[number])
        if mind.touched[row] or row < FIRST_FREE:
            place = address_of(mind.gradient) + ROW_BYTES * row
            gradient, is_touched, mind.touched[row] = gradient + load(place), True, False
            store(place, filled(0.0))
    if is_touched:
        move_row(course, row, gradient)


def update(minds: list[Address], share: int) -> None:
    """One of as many shares as there are minds. No two write to the same line of the cache."""
    course = course_at(mind_at(minds[0]).course)
    for first in range(share * CACHE_LINE, course.row_count, MINDS * CACHE_LINE):
        for row in range(max(first, MIXING), min(first + CACHE_LINE, course.row_count)):
            _update_row(minds, course, row)
