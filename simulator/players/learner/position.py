"""The features of a position: what lies in each zone, the gaps in rank between cards, and the counts.

Cards are read only through `_take_in`, which blanks those that the seat to move does not know.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from ...core.cards.deck import NO_CARD
from ...core.cards.reading import CountReader, ZoneReader
from ...core.cards.storage import CARD, EVERYONE, MOST_CARDS, add_kind, eye_of, face, next_kind
from ...core.cards.zones import ALL, Grid, Hand, Pile
from ...core.primitives.bits import choose, count_bits, shift_left
from ...core.primitives.hints import out_of_line
from ...core.primitives.structs import clear
from ...core.standings import has_seat
from ...core.state import NOBODY, State
from .mind import MOST_ZONES, Mind, Place, Zone, note, note_amount, note_if, note_number

Look = Callable[[Mind, Any], None]
# How a zone's cards matter. All can see a seat's HISTORY, such as the cards that it has played.
HAND, PILE, HISTORY, SPREAD, GRID = range(5)
# A card's order is its rank counted from RANK_0, and SUIT more for each suit.
RANK_0, SUIT, WILD, UNKNOWN = 500, 1000, -5000, -10_000
_NEAR, _NEAR_IN_A_LONG_DECK, _FAR, _OTHER_SUIT, _ODD = 12, 3, 20, 100, 102
_FEW = 10  # cards in a shared hand, beyond which it is only a heap
_EXPOSED = CARD + 1
_SIZE, _TOP, _HOLDS, _SHOWN, _LACKS, _SUIT, _POINTS, _UNDER, _CELL, _PAIRED, _ROW, _GAP, _COUNT, _UNSEEN = (
    range(14)
)
_SEAT, _TURN, _ROUND, _OUT, _ASKED, _RUN, _SUM, _UNKNOWN, _WITH_TOTAL = range(14, 23)
_FEW_NUMBERS, _SUMS, _DIFFERENCES = 5, 32, 48
_COUNTS, _NUMBERS, _SETTINGS = (16 * (MOST_ZONES + 1) * number for number in (1, 2, 4))  # topics


def gap(one: int, other: int) -> int:
    """A code for how two orders lie to each other."""
    size = abs(one - other)
    if one | other < 0:
        return _ODD + (one == WILD) + 2 * (other == WILD)
    if size <= _NEAR:
        return one - other
    if size < RANK_0:
        return (_NEAR + min(size >> 3, _FAR)) * (1 - 2 * (one < other))
    return _OTHER_SUIT + (size % SUIT == 0)


def place_of(mind: Mind, zone: Zone, seats_on: int, number: int) -> Place:
    return mind.places[zone.first + zone.per_seat * seats_on * zone.places + number]


def equal_neighbours(mind: Mind, zone: Zone, seats_on: int, cell: int, card: int) -> int:
    """1 for each beside it, and 3 for each above or below."""
    column, count = place_of(mind, zone, seats_on, cell).column, 0
    count += column > 0 and place_of(mind, zone, seats_on, cell - 1).top == card
    count += column + 1 < zone.columns and place_of(mind, zone, seats_on, cell + 1).top == card
    below, above = cell - zone.columns, cell + zone.columns
    count += 3 * (below >= 0 and place_of(mind, zone, seats_on, below).top == card)
    count += 3 * (above < zone.places and place_of(mind, zone, seats_on, above).top == card)
    return count * (card != NO_CARD)


@out_of_line
def _take_in(mind: Mind, size: int, count: int, eye: int) -> None:
    """Makes the next place from the `count` slots that have been read."""
    place, slots, points, low, high = mind.places[mind.place_count], mind.slots, 0, 0, 0
    mind.place_count += 1
    clear(place)
    for depth in range(count):
        card = face(slots[depth], eye)
        slots[depth] = card | _EXPOSED * (slots[depth] & EVERYONE & ~eye != 0)
        mind.seen[card] += 1
        low, high = low | shift_left(card < 64, card & 63), high | shift_left(card >= 64, card & 63)
        points += mind.points[card]
    place.known[0], place.known[1] = low & -2, high
    mind.unseen[0], mind.unseen[1] = mind.unseen[0] & ~low, mind.unseen[1] & ~high
    place.topic, place.size, place.points, place.order, wilds = mind.topic, size, points, RANK_0, 0
    if count:
        place.top, place.bottom = slots[0] & CARD, slots[count - 1] & CARD
        place.under = choose(count > 1, slots[1] & CARD, NO_CARD)
        while wilds < count and mind.orders[slots[wilds] & CARD] == WILD:
            wilds += 1
        place.order = wilds + (mind.orders[slots[wilds] & CARD] if wilds < count else RANK_0)


def _add_near(mind: Mind, order: int) -> None:
    mind.near[mind.near_count][0], mind.near[mind.near_count][1] = mind.topic, order
    mind.near_count += order > 0


def _add_focus(mind: Mind, card: int) -> None:
    mind.focus[mind.focus_count][0], mind.focus[mind.focus_count][1] = mind.topic, mind.orders[card]
    mind.focus_count += card != NO_CARD


def _add_reach(mind: Mind, card: int) -> None:
    seats_on, order = mind.topic & 15, mind.orders[card]
    mind.reach[seats_on] |= shift_left(order > 0, order - RANK_0 & 63)
    mind.wilds[seats_on] += order == WILD


def missing(mind: Mind, order: int, focus: int) -> int:
    """How many ranks from an order up to a focus, and round if need be, are out of its owner's reach."""
    start, end, seats_on = order - RANK_0 & 63, mind.focus[focus][1] - RANK_0 & 63, mind.focus[focus][0] & 15
    above, below = shift_left(-2, start), shift_left(1, end) - 1
    run = choose(start < end, above & below, above | below) & mind.ranks
    return count_bits(run & ~mind.reach[seats_on]) * (mind.focus[focus][1] > 0)


def _note_runs(mind: Mind, zone: Zone) -> None:
    for focus in range(mind.focus_count):
        mind.topic, fewest = mind.focus[focus][0], _NEAR
        for place in range(zone.first, zone.first + zone.places):
            fewest = min(fewest, missing(mind, mind.places[place].order, focus))
        note(mind, _RUN, fewest, min(mind.wilds[mind.topic & 15], 3))


def _note_lacks(mind: Mind, place: Place) -> None:
    card, before = next_kind(place.lacks, NO_CARD), NO_CARD
    while card:
        what = mind.orders[card] // SUIT if mind.has_suits else card
        if what != before and mind.copies[card] and (mind.has_suits or not mind.is_long):
            note(mind, _LACKS, what, 0)
        card, before = next_kind(place.lacks, card), what


@out_of_line
def _note_hand(mind: Mind, place: Place, is_mine: bool) -> None:
    """Its slots are the latest to have been read."""
    before, copy, known, in_suit = NO_CARD, 0, 0, 0
    for depth in range(place.size):
        card = mind.slots[depth] & CARD
        if card:
            in_suit = 1 + in_suit * (mind.orders[card] // SUIT == mind.orders[before] // SUIT)
            copy, before, known = (copy + 1) * (card == before), card, known + 1
            note(mind, _HOLDS, card, min(copy, 4))
            _add_near(mind, mind.orders[card] * (copy == 0))
            _add_reach(mind, card)
            if is_mine:
                mind.held[card] += 1
                add_kind(mind.hand, card)
                if mind.slots[depth] & _EXPOSED and place.size < 4:
                    note(mind, _SHOWN, card, 0)
                if mind.has_suits:
                    note(mind, _SUIT, mind.orders[card] // SUIT, in_suit)
    _add_focus(mind, before * (known == 1))
    if known < place.size:
        _note_lacks(mind, place)


@out_of_line
def _note_place(mind: Mind, zone: Zone, seats_on: int, number: int) -> None:
    place = mind.places[mind.place_count - 1]
    if zone.style == SPREAD:
        _add_near(mind, place.order)
        note(mind, _TOP, place.order >> 3 * mind.is_long, number * mind.is_long)
        _add_reach(mind, place.top * zone.per_seat)
        if seats_on == 0:
            under = gap(mind.orders[place.under], mind.orders[place.top])
            note(mind, _UNDER, min(place.size, 7), choose(mind.is_long, place.points, under))
        return
    note_number(mind, _SIZE, place.size)
    note_number(mind, _POINTS, place.points)
    if zone.style == HAND:
        if zone.per_seat or place.size <= _FEW:
            _note_hand(mind, place, zone.per_seat and seats_on == 0)
    elif place.top and (zone.style == PILE or not mind.has_suits):
        note(mind, _TOP, place.top, 0)
        note_amount(mind, _ROW, (mind.orders[place.top] - RANK_0) * mind.is_long)
        _add_focus(mind, place.top * (zone.style == PILE))


def _neighbours_gain(mind: Mind, neighbour: Place, share: int, old: int, new: int) -> int:
    """`share` is what the cell that changes counts for in the neighbour's pairs."""
    pairs = neighbour.pairs + share * ((neighbour.top == new) - (neighbour.top == old)) * (neighbour.top > 0)
    return mind.worths[neighbour.top] * ((neighbour.pairs == 0) - (pairs == 0))


def grid_gain(mind: Mind, zone: Zone, seats_on: int, cell: int, card: int, pairs: int) -> int:
    """How far the grid's sum would fall with the card in the cell, where it would have these `pairs`."""
    place = place_of(mind, zone, seats_on, cell)
    gain, old = mind.worths[place.top] * (place.pairs == 0) - mind.worths[card] * (pairs == 0), place.top
    if place.column > 0:
        gain += _neighbours_gain(mind, place_of(mind, zone, seats_on, cell - 1), 1, old, card)
    if place.column + 1 < zone.columns:
        gain += _neighbours_gain(mind, place_of(mind, zone, seats_on, cell + 1), 1, old, card)
    if cell >= zone.columns:
        gain += _neighbours_gain(mind, place_of(mind, zone, seats_on, cell - zone.columns), 3, old, card)
    if cell + zone.columns < zone.places:
        gain += _neighbours_gain(mind, place_of(mind, zone, seats_on, cell + zone.columns), 3, old, card)
    return gain


@out_of_line
def _note_grid(mind: Mind, zone: Zone, seats_on: int, row_in_play: int) -> None:
    """Equal neighbours often cancel, so they are left out of its sums."""
    note(mind, _ROW, row_in_play, 0)
    whole, in_row, unknown, unknown_in_row = 0, 0, 0, 0
    for cell in range(zone.places):
        place = place_of(mind, zone, seats_on, cell)
        place.column = cell % zone.columns
        row = max(min(cell // zone.columns - row_in_play, 1), -1) * (row_in_play != NOBODY)
        place.pairs = pairs = equal_neighbours(mind, zone, seats_on, cell, place.top)
        worth, is_unknown = mind.worths[place.top] * (pairs == 0), place.size > (place.top > 0)
        whole, in_row = whole + worth, in_row + worth * (row == 0)
        unknown, unknown_in_row = unknown + is_unknown, unknown_in_row + is_unknown * (row == 0)
        if seats_on == 0 and row_in_play == NOBODY:
            note(mind, _CELL, cell, place.top - (place.size == 0))
        note_if(mind, place.top > 0, _PAIRED, place.top, 2 * row + (pairs > 0))
    zone.sums[seats_on] = whole
    note_amount(mind, _SUM, whole)
    note_number(mind, _POINTS, in_row)
    note(mind, _UNKNOWN, unknown, unknown_in_row)
    note_number(mind, _WITH_TOTAL + min(unknown, 2), mind.totals[seats_on] + whole)


def _style(field: Any) -> int:
    if isinstance(field, Hand | Grid):
        return HAND if isinstance(field, Hand) else GRID
    return SPREAD if field.places else HISTORY if field.per_seat and field.seen_by == ALL else PILE


def seat_at(state: State, seats_on: int) -> int:
    return state.seat + seats_on - state.players * (state.seat + seats_on >= state.players)


def _zone_looker(number: int, reader: ZoneReader) -> Look:
    field, read, places, columns = reader.field, reader.read, reader.places, reader.columns
    style, per_seat, lacks, row_in_play = _style(field), field.per_seat, reader.lacks, reader.row_in_play
    is_squared = isinstance(field, Pile) and field.seen_by == field.top_seen_by == NOBODY
    most = 2 if is_squared or (per_seat and field.seen_by == NOBODY and style == PILE) else MOST_CARDS

    @out_of_line
    def look(mind: Mind, state: State) -> None:
        zone, eye = mind.zones[number], eye_of(state.seat)
        zone.style, zone.first, zone.per_seat = style, mind.place_count, per_seat
        zone.places, zone.columns = places(state), columns(state)
        zone.in_play = max(row_in_play(state, state.seat), 0) * zone.columns
        for seats_on in range(state.players if per_seat else 1):
            owner, mind.topic = seat_at(state, seats_on), 16 * (number + 1) + seats_on
            for place in range(zone.places):
                size = read(state, owner * per_seat, place, mind.slots, most)
                _take_in(mind, size, min(size, most), eye)
                if style == HAND:
                    lacking = mind.places[mind.place_count - 1].lacks
                    lacking[0], lacking[1] = (
                        lacks(state, owner * per_seat, 0),
                        lacks(state, owner * per_seat, 1),
                    )
                if style != GRID:
                    _note_place(mind, zone, seats_on, place)
            if style == GRID:
                _note_grid(mind, zone, seats_on, row_in_play(state, owner))

    return look


def _count_looker(number: int, count: CountReader, is_total: bool) -> Look:
    read, per_seat = count.read, count.per_seat

    def look(mind: Mind, state: State) -> None:
        for seats_on in range(state.players if per_seat else 1):
            mind.topic = _COUNTS + 16 * number + seats_on
            value = read(state, seat_at(state, seats_on))
            note_amount(mind, _COUNT, value)
            if is_total:
                mind.totals[seats_on] = value

    return look


def _begin(mind: Mind, state: State) -> None:
    mind.place_count = mind.focus_count = mind.near_count = mind.topic = 0
    mind.unseen[0], mind.unseen[1] = mind.singles[0], mind.singles[1]
    clear(mind.seen)
    clear(mind.held)
    clear(mind.hand)
    clear(mind.reach)
    clear(mind.wilds)
    note(mind, _SEAT, state.players, state.seat)
    note(mind, _ASKED, state.asker, 0)
    note_number(mind, _TURN, state.turn // 4 if state.turn > 16 else -state.turn)
    note(mind, _ROUND, min(state.round, 8), 0)
    for seats_on in range(state.players if state.out else 0):
        note(mind, _OUT, seats_on, has_seat(state.out, seat_at(state, seats_on)))
    for number in range(mind.setting_count):
        mind.topic = _SETTINGS + number
        note_number(mind, _COUNT, mind.settings[number])


@out_of_line
def _relate(mind: Mind, zones: int) -> None:
    for zone in range(zones * (mind.ranks != 0)):
        if mind.zones[zone].style == SPREAD and not mind.zones[zone].per_seat:
            _note_runs(mind, mind.zones[zone])
    reach = choose(mind.is_long, _NEAR_IN_A_LONG_DECK, _NEAR)
    for first in range(mind.focus_count):
        mind.topic, order = mind.focus[first][0], mind.focus[first][1]
        for second in range(mind.near_count):
            apart = order - mind.near[second][1]
            note_if(mind, abs(apart) <= reach, _GAP, mind.near[second][0], apart)
    mind.topic = 0
    for card in range(1, min(mind.highest + 1, 64) * mind.is_small):
        left = mind.copies[card] - mind.seen[card]
        note_if(mind, left > 0, _UNSEEN, card, left)


def _relate_numbers(mind: Mind, count: int) -> None:
    """Where a view has few numbers, what matters is often how two of them add up, or which is ahead."""
    for first in range(count * (count <= _FEW_NUMBERS)):
        for second in range(first):
            mind.topic = _NUMBERS + first
            note_amount(mind, _SUMS + second, mind.numbers[first] + mind.numbers[second])
            note_amount(mind, _DIFFERENCES + second, mind.numbers[first] - mind.numbers[second])


def _accessor_looker(write: Callable[[Any, Any, Any], int], view_at: Callable[[Any], Any]) -> Look:
    def look(mind: Mind, state: State) -> None:
        count = write(view_at(state), mind.bounds, mind.numbers)
        for number in range(count):
            mind.topic = _NUMBERS + number
            note_amount(mind, _COUNT, mind.numbers[number])
        _relate_numbers(mind, count)

    return look


def _both(first: Look, second: Look) -> Look:
    def both(mind: Mind, state: State) -> None:
        first(mind, state)
        second(mind, state)

    return both


def looker(
    zones: Sequence[ZoneReader],
    counts: Sequence[CountReader],
    write: Callable[[Any, Any, Any], int],
    view_at: Callable[[Any], Any],
) -> Look:
    """Its function notes the features of the seat to move. `write` gives what the view's accessors return."""
    total = next((one for one in counts if one.per_seat), None)
    looks = [_count_looker(number, one, one is total) for number, one in enumerate(counts)]
    looks += map(_zone_looker, range(len(zones)), zones)
    count = len(zones)
    return reduce(
        _both, [_begin, *looks, lambda mind, state: _relate(mind, count), _accessor_looker(write, view_at)]
    )
