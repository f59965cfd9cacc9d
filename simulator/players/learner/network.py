"""The network: what it makes of a decision, and how its weights move towards what turned out better.

The position's features are summed into the hidden units, which give its value and a context. Each move's
features are added to the context, and give that move's score.
"""

from ...core import streams
from ...core.primitives.bits import choose, lowest_bit, shift_left, wrapping_add
from ...core.primitives.hints import out_of_line
from ...core.primitives.structs import Address, address_of
from ...core.primitives.vectors import (
    LANES,
    ROW_BYTES,
    Row,
    filled,
    load,
    positive_lanes,
    square_root,
    store,
    total,
    where_positive,
)
from ...core.streams import Stream
from .mind import MIXING, SCORING, VALUING, Choice, Course, Mind, Step, course_at

_SLIGHT = 1e-4  # a gradient that is not worth passing back
_SHUNNED = 1000.0  # far more than any score
UNLIKELY = 0.07  # beside the likeliest choice
_DECAY = 0.2  # which keeps the weights of features that do not matter from wandering
_FORGETTING, _FLOOR = 0.005, 1e-3  # of the squared gradients


def _row(array: Address, number: int) -> Row:
    return load(array + ROW_BYTES * number)


def _rectified(row: Row) -> Row:
    return where_positive(row, row)


def _exp(number: float) -> float:
    """Near enough, and unlike the C library's it is the same on every system."""
    power = max(1 + number / 256, 0.85)
    for _ in range(8):
        power *= power
    return power


def _sum_of(mind: Mind, part: int, weights: Address) -> Row:
    sums = filled(0.0)
    for place in range(mind.part_ends[part], mind.part_ends[part + 1]):
        sums = sums + _row(weights, mind.features[place])
    return sums


@out_of_line
def appraise(mind: Mind, step: Step) -> None:
    """Works out its hidden units, its value and its context."""
    weights, low, high, context = course_at(mind.course).weights, filled(0.0), filled(0.0), filled(0.0)
    for place in range(mind.part_ends[step.first_part], mind.part_ends[step.first_part + 1]):
        low, high = low + _row(weights, mind.features[place]), high + _row(weights, mind.features[place] + 1)
    step.active = left = positive_lanes(low) | shift_left(positive_lanes(high), LANES)
    low, high = _rectified(low), _rectified(high)
    store(address_of(step.hidden), low)
    store(address_of(step.hidden) + ROW_BYTES, high)
    step.value = total(filled(0.0) + low * _row(weights, VALUING) + high * _row(weights, VALUING + 1))
    while left:
        unit, left = lowest_bit(left), left & wrapping_add(left, -1)
        context = context + filled(step.hidden[unit]) * _row(weights, MIXING + unit)
    store(address_of(step.context), context)


def _sum_parts(mind: Mind, step: Step) -> None:
    weights = course_at(mind.course).weights
    store(address_of(mind.sums), load(address_of(step.context)))
    for part in range(1, step.end_part - step.first_part):
        store(address_of(mind.sums) + ROW_BYTES * part, _sum_of(mind, step.first_part + part, weights))


def _units_of(mind: Mind, choice: Choice) -> Row:
    units = load(address_of(mind.sums))
    for place in range(1, choice.count):
        units = units + _row(address_of(mind.sums), choice.parts[place])
    return _rectified(units)


@out_of_line
def score(mind: Mind, step: Step) -> None:
    """Gives each choice its chance, and makes the likeliest the chosen one."""
    _sum_parts(mind, step)
    scoring, best, chances = _row(course_at(mind.course).weights, SCORING), -1e30, 0.0
    for number in range(step.first_choice, step.end_choice):
        choice = mind.choices[number]
        choice.score = total(_units_of(mind, choice) * scoring) - _SHUNNED * choice.is_shunned
        step.chosen, best = choose(choice.score > best, number, step.chosen), max(best, choice.score)
    for number in range(step.first_choice, step.end_choice):
        mind.choices[number].chance = _exp(mind.choices[number].score - best)
        chances += mind.choices[number].chance
    for number in range(step.first_choice, step.end_choice):
        mind.choices[number].chance *= 1 / chances


def draw(mind: Mind, step: Step, dice: Stream) -> int:
    """A choice, by the chances. Those far below the likeliest are tried only while it learns."""
    least = UNLIKELY * mind.choices[step.chosen].chance * (course_at(mind.course).rate == 0)
    while True:
        left, number = streams.uniform(dice) - mind.choices[step.first_choice].chance, step.first_choice
        while left > 0 and number + 1 < step.end_choice:
            number += 1
            left -= mind.choices[number].chance
        if not mind.choices[number].chance < least:
            return number


def _add(array: Address, number: int, change: Row) -> None:
    store(array + ROW_BYTES * number, _row(array, number) + change)


def _pull_row(mind: Mind, row: int, pull: Row) -> None:
    _add(address_of(mind.gradient), row, pull)
    mind.touched[row] = True


def _pull_moves(mind: Mind, step: Step, surprise: float) -> None:
    """Towards the chosen move if it turned out well, and a little towards even chances."""
    course, pulls, mean, scoring_pull = course_at(mind.course), address_of(mind.pulls), 0.0, filled(0.0)
    scoring, parts = _row(course.weights, SCORING), step.end_part - step.first_part
    _sum_parts(mind, step)
    for part in range(parts):
        store(pulls + ROW_BYTES * part, filled(0.0))
    for number in range(step.first_choice, step.end_choice):
        mean += mind.choices[number].chance * mind.choices[number].score
    for number in range(step.first_choice, step.end_choice):
        choice = mind.choices[number]
        pull = surprise * (number == step.chosen) - choice.chance * (
            surprise + course.daring * (choice.score - mean)
        )
        if abs(pull) > _SLIGHT:
            units = _units_of(mind, choice)
            scoring_pull, each = (
                scoring_pull + filled(pull) * units,
                where_positive(units, filled(pull) * scoring),
            )
            for place in range(choice.count):
                _add(pulls, choice.parts[place], each)
    _add(address_of(mind.gradient), SCORING, scoring_pull)
    for part in range(1, parts):
        each, number = _row(pulls, part), step.first_part + part
        for place in range(mind.part_ends[number], mind.part_ends[number + 1]):
            _pull_row(mind, mind.features[place], each)


def _pull_hidden(mind: Mind, step: Step, row: int, value_pull: float) -> Row:
    """Gives the pull on one row of the hidden units' sums."""
    hidden, valuing = _row(address_of(step.hidden), row), _row(course_at(mind.course).weights, VALUING + row)
    _add(address_of(mind.gradient), VALUING + row, filled(value_pull) * hidden)
    return where_positive(hidden, _row(address_of(mind.pulls), 1 + row) + filled(value_pull) * valuing)


@out_of_line
def learn_from(mind: Mind, step: Step, surprise: float, value_pull: float) -> None:
    """Adds to the gradient. `surprise` is how much better the game went than the step expected."""
    _pull_moves(mind, step, surprise)
    weights, gradient, pulls = course_at(mind.course).weights, address_of(mind.gradient), mind.pulls
    context_pull, left = load(address_of(pulls)), step.active
    while left:
        unit, left = lowest_bit(left), left & wrapping_add(left, -1)
        pulls[LANES + unit] = total(context_pull * _row(weights, MIXING + unit))
        _add(gradient, MIXING + unit, context_pull * filled(step.hidden[unit]))
    low, high = _pull_hidden(mind, step, 0, value_pull), _pull_hidden(mind, step, 1, value_pull)
    for place in range(mind.part_ends[step.first_part], mind.part_ends[step.first_part + 1]):
        row = mind.features[place]
        _pull_row(mind, row, low)
        _pull_row(mind, row + 1, high)


def move_row(course: Course, row: int, gradient: Row) -> None:
    """RMSProp. With momentum, the chances of a bluff swing round and never settle."""
    squares = _row(course.squares, row)
    squares = squares + filled(_FORGETTING) * (gradient * gradient - squares)
    store(course.squares + ROW_BYTES * row, squares)
    change = gradient / (square_root(squares) + filled(_FLOOR)) - filled(_DECAY) * _row(course.weights, row)
    _add(course.weights, row, filled(course.rate) * change)
