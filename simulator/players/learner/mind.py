"""A learner's working memory at one table.

Its network is an array of rows. A *feature* is a fact about a position or a move. Each has its own rows,
found by a hash, and gets them when training first meets it. A *part* is some features whose rows are summed:
those of the position, or of one argument of a move, which many moves then share.
"""

from typing import Annotated

from ...core.cards.deck import KINDS
from ...core.cards.storage import MOST_CARDS, CardSet
from ...core.harness import MAX_MOVES
from ...core.primitives.bits import shift_right, signed, wrapping_multiply
from ...core.primitives.hints import assume, out_of_line
from ...core.primitives.structs import Address, Byte, Int32, Short, Struct, size_of, struct, struct_at
from ...core.primitives.vectors import LANES, Float32
from ...core.state import MAX_PLAYERS
from ...core.tabletop import MOST_IN_A_FIELD

WIDE = 2  # rows for a feature of a position, a low and a high. One of a move has one
HIDDEN = WIDE * LANES
# The first rows are blank, for features that have none yet. Those of the later layers follow.
MIXING = WIDE
SCORING = MIXING + HIDDEN
VALUING = SCORING + 1
FIRST_FREE = VALUING + WIDE
MOST_ROWS = 1 << 15
_HASH_BITS = 16
BUCKETS = 2 << _HASH_BITS  # the odd ones are for moves
_SCATTER = signed(0x9E3779B97F4A7C15)

STEPS = 256  # decisions between two updates
MOST_ARGUMENTS, MOST_KINDS, MOST_ZONES, MOST_PLACES, MOST_NUMBERS = 6, 64, 64, 1024, 512
MOST_PARTS = 3 * MAX_MOVES  # in one decision
MOST_FEATURES = 1 << 17  # likewise
_LAST_FEATURE = 2 * MOST_FEATURES - 1
MOST_WANTED = 4096
MOST_TRAININGS = 16
CACHE_LINE = 64
_MARKS = 18
NUMBER, CARD, SEAT, PLACE = range(4)


@struct
class Argument(Struct):
    type: int
    field: int  # of the move, from 1
    shift: int
    mask: int
    zone: int  # of a place


@struct
class Kind(Struct):
    has_card: bool  # in the move's `card`
    count: int
    arguments: Annotated[list[Argument], MOST_ARGUMENTS]


@struct
class Place(Struct):
    """A pile, a hand or a cell, as the seat to move knows it."""

    topic: int  # its zone, and how many seats on its owner sits
    size: int
    top: int
    under: int
    bottom: int
    order: int  # of its top card. A wild is one above the card beneath it
    points: int
    column: int  # these two are of a grid's cell
    pairs: int  # as from `equal_neighbours`
    known: CardSet
    lacks: CardSet


@struct
class Zone(Struct):
    style: int
    first: int  # of its places, which go seat by seat from the one to move
    places: int  # for each seat
    columns: int
    per_seat: bool
    in_play: int  # the first cell of the mover's row
    sums: Annotated[list[int], MAX_PLAYERS]  # of each grid's known cards that have no equal neighbour


@struct
class Choice(Struct):
    count: Short
    parts: Annotated[list[Short], MOST_ARGUMENTS + 3]  # from the decision's first
    is_shunned: bool
    score: Float32
    chance: Float32


@struct
class Step(Struct):
    """One decision."""

    hidden: Annotated[list[Float32], HIDDEN]
    context: Annotated[list[Float32], LANES]  # what the position adds to each move
    first_part: int
    end_part: int
    first_choice: int
    end_choice: int
    chosen: int
    seat: int
    value: float  # what the seat expects of the game
    active: int  # the hidden units above 0, as bits
    is_last: int  # of the seat in its game
    result: float  # if so
    spare: Annotated[list[int], 6]  # so that rows never straddle lines of the cache


@struct
class Course(Struct):
    """What all the minds of one training share. Only the update changes it."""

    rows: Annotated[list[Short], BUCKETS]
    row_count: int
    weights: Address
    squares: Address  # the running mean of each weight's squared gradient
    middle: float  # of a game's worth
    per_worth: float  # so that results are of about the same size in any game
    per_lead: float
    per_surprise: float
    rate: float
    cost: float  # of a decision, so that nobody waits for ever
    daring: float  # the reward for keeping several moves open
    sloppy_games: float  # the share in which one seat is sloppy
    slip: float  # how often that seat moves at random. Otherwise it makes its likeliest move
    is_sharp: bool  # every seat makes its likeliest move, and does not draw one


@struct
class Tally(Struct):
    """Sums over the learner's seats in the games that have just ended, and over its steps."""

    results: float
    unfinished: float
    worth: float
    worth_squared: float
    lead_squared: float
    sloppy_results: float
    sloppy_worth: float
    steps: float
    surprise: float


@struct
class _Knowledge(Struct):
    course: Address
    courses: Annotated[list[Address], MOST_TRAININGS]  # which take the deals in turn
    course_count: int

    # The table's cards and moves.
    orders: Annotated[list[Int32], KINDS]  # rank and suit in one number
    points: Annotated[list[Int32], KINDS]
    worths: Annotated[list[Int32], KINDS]  # its points, or else its rank
    copies: Annotated[list[Int32], KINDS]
    suits: Annotated[list[CardSet], KINDS]  # each card's
    singles: CardSet
    is_small: bool  # so that every card that is out of sight is worth a feature
    highest: int  # of its cards
    is_long: bool  # it has many ranks
    has_suits: bool
    ranks: int  # as a set, if they are few and have no suits
    kinds: Annotated[list[Kind], MOST_KINDS]
    kind_numbers: Annotated[list[Byte], MOST_IN_A_FIELD + 1]
    bounds: Annotated[list[int], MOST_NUMBERS]  # of the view's accessors
    setting_count: int
    settings: Annotated[list[int], MOST_ZONES]  # the values of the options that its training varied

    is_named: Annotated[list[bool], MOST_IN_A_FIELD + 1]  # by kind of move, in `never` or `always`
    has_habit: bool  # in `always`

    # What the seat to move knows.
    zones: Annotated[list[Zone], MOST_ZONES]
    places: Annotated[list[Place], MOST_PLACES]
    place_count: int
    slots: Annotated[list[Int32], MOST_CARDS]
    seen: Annotated[list[Short], KINDS]
    held: Annotated[list[Byte], KINDS]
    hand: CardSet
    totals: Annotated[list[int], MAX_PLAYERS]  # the first count that each seat has
    unseen: CardSet  # of the singles
    reach: Annotated[list[int], MAX_PLAYERS]  # the ranks in each seat's hand and on top of its piles
    wilds: Annotated[list[int], MAX_PLAYERS]  # how many are there
    # Cards that are related to each other, as a topic and an order: those that stand alone, and all in reach.
    focus_count: int
    focus: Annotated[list[Annotated[list[Int32], 2]], MOST_PLACES]
    near_count: int
    near: Annotated[list[Annotated[list[Int32], 2]], MOST_PLACES + MOST_CARDS]
    numbers: Annotated[list[int], MOST_NUMBERS]
    memo: Annotated[list[Annotated[list[int], 2]], 512]  # the key and the number of some parts

    # The decisions since the last update. In play there is only one.
    topic: int
    step_count: int
    decisions: int  # ever
    feature_count: int
    part_count: int
    choice_count: int
    wanted_count: int
    is_training: bool
    sloppy: int  # the seats that now play carelessly, and are not learned from
    sides: Annotated[list[int], MAX_PLAYERS]
    wanted: Annotated[list[Int32], MOST_WANTED]  # buckets that have no row


@struct
class Mind(_Knowledge):
    spare: Annotated[list[Byte], -size_of(_Knowledge) % CACHE_LINE]
    features: Annotated[list[Short], 2 * MOST_FEATURES]  # their hashes, and then their rows
    part_ends: Annotated[list[Int32], 4 * MOST_PARTS]
    choices: Annotated[list[Choice], 4 * MAX_MOVES]
    sums: Annotated[list[Float32], MOST_PARTS * LANES]
    steps: Annotated[list[Step], STEPS]

    # Only training uses the steps after the first, and all that follows.
    pulls: Annotated[list[Float32], MOST_PARTS * LANES]  # the gradients of the sums
    gradient: Annotated[list[Float32], MOST_ROWS * LANES]
    touched: Annotated[list[bool], MOST_ROWS]
    state: Address
    latest: Annotated[list[int], MAX_PLAYERS]  # each seat's step, from 1
    targets: Annotated[list[Annotated[list[float], 2]], MAX_PLAYERS]
    tally: Tally


mind_at, course_at = struct_at(Mind), struct_at(Course)


def forget_steps(mind: Mind) -> None:
    mind.step_count = mind.feature_count = mind.part_count = mind.choice_count = mind.wanted_count = 0


def has_room(mind: Mind) -> bool:
    """For one more decision, however many its moves."""
    is_full = mind.feature_count >= MOST_FEATURES or mind.part_count >= 2 * MOST_PARTS
    return mind.step_count < STEPS and mind.choice_count < 3 * MAX_MOVES and not is_full


def note_if(mind: Mind, is_so: bool, what: int, one: int, other: int) -> None:
    """Adds a feature about the mind's topic to the part that is open. It never branches."""
    key, count = (mind.topic << 40) + (what << 32) + (one << 16) + other + 1, mind.feature_count
    assume(count >= 0)
    mind.features[min(count, _LAST_FEATURE)] = shift_right(wrapping_multiply(key, _SCATTER), 64 - _HASH_BITS)
    mind.feature_count = count + is_so


def note(mind: Mind, what: int, one: int, other: int) -> None:
    note_if(mind, True, what, one, other)


@out_of_line
def note_number(mind: Mind, what: int, number: int) -> None:
    """Exactly, and ever more roughly, so that what is learned of one number serves for those near it."""
    size, sign, scale = min(abs(number), 1 << 20), 1 - 2 * (number < 0), 0
    while size:
        note_if(mind, size < 128, what, scale, sign * size)
        size, scale = size + 1 >> 2, scale + 1


def note_amount(mind: Mind, what: int, number: int) -> None:
    """Also each mark that it has passed, from which "more is better" is quick to learn."""
    note_number(mind, what, number)
    size = abs(number)
    for mark in range(min(size >> 2, 4 + (size >> 3), _MARKS)):
        note(mind, what, -1, mark if number > 0 else ~mark)


def close_part(mind: Mind) -> int:
    """Gives its number in the decision."""
    mind.part_count += 1
    mind.part_ends[mind.part_count] = mind.feature_count = min(mind.feature_count, _LAST_FEATURE)
    return mind.part_count - 1 - mind.steps[mind.step_count].first_part


def find_rows(mind: Mind, step: Step) -> None:
    """In place of its features' hashes. Side by side, the look-ups wait for memory together."""
    rows, first_of_moves = course_at(mind.course).rows, mind.part_ends[step.first_part + 1]
    for place in range(mind.part_ends[step.first_part], mind.feature_count):
        bucket = 2 * mind.features[place] + (place >= first_of_moves)
        mind.features[place] = row = rows[bucket]
        if not row and mind.wanted_count < MOST_WANTED:
            mind.wanted[mind.wanted_count] = bucket
            mind.wanted_count += 1
