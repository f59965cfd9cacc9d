"""The features of a move, from the types of its arguments. The position's have been noted first."""

from ...core.cards.deck import KINDS, NO_CARD
from ...core.cards.storage import CardSet, has_kind
from ...core.harness import MAX_MOVES
from ...core.primitives.bits import count_bits, highest_bit, lowest_bit, shift_left
from ...core.primitives.hints import out_of_line
from ...core.state import Move, State
from .mind import (
    CARD,
    MOST_KINDS,
    MOST_PARTS,
    PLACE,
    SEAT,
    Argument,
    Choice,
    Kind,
    Mind,
    Place,
    close_part,
    note,
    note_number,
)
from .position import (
    GRID,
    HAND,
    PILE,
    SPREAD,
    SUIT,
    UNKNOWN,
    equal_neighbours,
    gap,
    grid_gain,
    missing,
    place_of,
)

_KIND, _CARD, _HELD, _LEFT, _BESIDE, _OUTRANKS, _FOCUS, _TRICK, _ROW, _ROW_POINTS, _POINTS = range(11)
(
    _NUMBER,
    _PLACE,
    _TOP,
    _SIZE,
    _UNDER,
    _ONTO,
    _ONTO_PLACE,
    _PAIRS,
    _IN_HAND,
    _WHOLE,
    _RUN,
    _WITH_TOTAL,
    _GAIN,
) = range(11, 24)
_MEMOS = 511


def _above(cards: CardSet, suit: CardSet, card: int, word: int) -> int:
    """One word of those of the suit that are above the card."""
    mask = shift_left(-2, card & 63) if card >> 6 == word else -(card >> 6 < word)
    return cards[word] & suit[word] & mask


def _count_above(cards: CardSet, suit: CardSet, card: int) -> int:
    return count_bits(_above(cards, suit, card, 0)) + count_bits(_above(cards, suit, card, 1))


def _next_above(cards: CardSet, suit: CardSet, card: int) -> int:
    low, high = _above(cards, suit, card, 0), _above(cards, suit, card, 1)
    return lowest_bit(low) if low else 64 + lowest_bit(high) if high else NO_CARD


def _next_below(cards: CardSet, suit: CardSet, card: int) -> int:
    low = cards[0] & suit[0] & ~_above(cards, suit, card - 1, 0)
    high = cards[1] & suit[1] & ~_above(cards, suit, card - 1, 1)
    return 64 + highest_bit(high) if high else highest_bit(low | 1)


def _note_focus(mind: Mind, order: int) -> None:
    for number in range(mind.focus_count):
        note(mind, _FOCUS, mind.focus[number][0], gap(mind.focus[number][1], order))


def _note_shared_zones(mind: Mind, card: int, zones: int) -> None:
    """How a card would stand in a trick, and which of several piles ends nearest below it."""
    order, suit = mind.orders[card], mind.suits[card]
    for number in range(zones):
        zone = mind.zones[number]
        place = mind.places[zone.first]
        if zone.style == PILE and place.bottom and mind.has_suits:
            follows = order // SUIT == mind.orders[place.bottom] // SUIT
            note(
                mind,
                _TRICK,
                place.topic + 4 * follows + min(place.size, 3),
                _count_above(place.known, suit, card),
            )
        elif zone.style == SPREAD and not zone.per_seat:
            nearest = UNKNOWN
            for other in range(zone.first, zone.first + zone.places):
                if nearest < mind.places[other].order < order:
                    nearest, place = mind.places[other].order, mind.places[other]
            note(mind, _ROW, place.topic + min(place.size, 15) * mind.is_long, gap(order, nearest))
            note_number(mind, _ROW_POINTS, place.points * (nearest > 0))


@out_of_line
def _note_card(mind: Mind, card: int, zones: int) -> None:
    order, suit = mind.orders[card], mind.suits[card]
    note(mind, _CARD, card, 0)
    note(mind, _HELD, mind.held[card], _count_above(mind.hand, suit, NO_CARD) * mind.has_suits)
    for side in range(2 * (mind.held[card] > 0)):
        other = _next_above(mind.hand, suit, card) if side else _next_below(mind.hand, suit, card)
        note(mind, _BESIDE, side, gap(order, mind.orders[other]))
    if mind.is_small:
        note(mind, _LEFT, mind.copies[card] - mind.seen[card], 0)
    if mind.has_suits:
        above = _count_above(mind.unseen, suit, card)
        note(mind, _OUTRANKS, min(above, 6), min(_count_above(mind.unseen, suit, NO_CARD) - above, 6))
    if mind.is_long:
        note(mind, _CARD, order >> 3, 1)
    note_number(mind, _POINTS, mind.points[card])
    _note_focus(mind, order)
    _note_shared_zones(mind, card, zones)


@out_of_line
def _note_place(mind: Mind, argument: Argument, seats_on: int, number: int) -> None:
    zone = mind.zones[argument.zone]
    place = place_of(mind, zone, seats_on, number)
    note(mind, _PLACE, number, 0)
    if zone.style == GRID:
        note(mind, _TOP, place.top, place.pairs)
        return
    note(mind, _TOP, place.order, 0)
    note(mind, _SIZE, min(place.size, 7), 0)
    note(mind, _UNDER, gap(mind.orders[place.under], mind.orders[place.top]), 0)
    note_number(mind, _POINTS, place.points)
    _note_focus(mind, place.order)
    for focus in range(mind.focus_count * (mind.ranks != 0 and not zone.per_seat)):
        topic = mind.focus[focus][0]
        note(mind, _RUN, topic, 4 * missing(mind, place.order + 1, focus) + min(mind.wilds[topic & 15], 3))


def _relate_to_place(mind: Mind, argument: Argument, seats_on: int, number: int, card: int) -> None:
    zone = mind.zones[argument.zone]
    place = place_of(mind, zone, seats_on, number)
    if zone.style == GRID:
        pairs = equal_neighbours(mind, zone, seats_on, number, card)
        gain = grid_gain(mind, zone, seats_on, number, card, pairs)
        note(mind, _PAIRS, card, pairs)
        note_number(mind, _GAIN + (place.top == NO_CARD), gain)
        note(mind, _WITH_TOTAL, mind.totals[seats_on] + zone.sums[zone.per_seat * seats_on] - gain, 0)
    else:
        note(mind, _ONTO, gap(mind.orders[card], place.order), place.size > 0)
        if mind.is_long:
            note(mind, _ONTO_PLACE, gap(mind.orders[card], place.order), number)


def _relate_to_hand(mind: Mind, hand: Place, card: int) -> None:
    knowledge = (
        has_kind(hand.known, card) + 2 * has_kind(hand.lacks, card) + 4 * (hand.known[0] | hand.known[1] != 0)
    )
    note(mind, _IN_HAND, hand.topic >> 4, knowledge)


def _is_new(mind: Mind, choice: Choice, value: int) -> bool:
    """Gives the choice the part for this value of the topic, and says whether that has yet to be noted."""
    key = (mind.decisions << 36) + (mind.topic << 20) + value
    memo = mind.memo[(value + 37 * mind.topic) & _MEMOS]
    is_new, count = memo[0] != key, mind.part_count - mind.steps[mind.step_count].first_part
    if count >= MOST_PARTS - MAX_MOVES:  # each move may yet need one of its own
        return False
    if is_new:
        memo[0], memo[1] = key, count
    choice.parts[choice.count] = memo[1]
    choice.count += 1
    return is_new


def _value(argument: Argument, move: Move) -> int:
    whole = move.card if argument.field == 1 else move.source if argument.field == 2 else move.target
    return whole >> argument.shift & argument.mask


def _seats_on(state: State, seat: int) -> int:
    return (seat - state.seat + state.players * (seat < state.seat)) * (seat < state.players)


def _place_number(mind: Mind, argument: Argument, move: Move) -> int:
    zone = mind.zones[argument.zone]
    return min(zone.in_play + _value(argument, move), zone.places - 1)


def _note_arguments(mind: Mind, state: State, kind: Kind, move: Move, choice: Choice, zones: int) -> None:
    """A place is of the seat that is named before it, or else the mover's."""
    seats_on = 0
    for number in range(kind.count):
        argument, mind.topic = kind.arguments[number], mind.topic + 1
        value = _place_number(mind, argument, move) if argument.type == PLACE else _value(argument, move)
        if argument.type == SEAT:
            value = seats_on = _seats_on(state, value)
        if _is_new(mind, choice, value + (seats_on << 16)):
            if argument.type == PLACE:
                _note_place(mind, argument, seats_on, value)
            elif argument.type == CARD:
                _note_card(mind, value & KINDS - 1, zones)
            else:
                note_number(mind, _NUMBER, value + 1)
            close_part(mind)


def _relate(mind: Mind, state: State, kind: Kind, move: Move, card: int, zones: int) -> None:
    """Without a card of its own, a move takes the top card of its first place to the next."""
    seats_on, numbers = 0, 0
    for number in range(kind.count):
        argument, mind.topic = kind.arguments[number], mind.topic + 1
        if argument.type == SEAT:
            seats_on = _seats_on(state, _value(argument, move))
            for zone in range(zones * (card != NO_CARD)):
                if mind.zones[zone].style == HAND and mind.zones[zone].per_seat:
                    _relate_to_hand(mind, place_of(mind, mind.zones[zone], seats_on, 0), card)
        elif argument.type == PLACE:
            place = _place_number(mind, argument, move)
            if card:
                _relate_to_place(mind, argument, seats_on, place, card)
            card = card or place_of(mind, mind.zones[argument.zone], seats_on, place).top
        numbers += argument.type != PLACE and argument.type != SEAT
    if numbers + kind.has_card > 1:
        note(mind, _WHOLE, move.card + (move.source << 8), move.target)


def note_move(mind: Mind, state: State, move: Move, card: int, zones: int) -> None:
    """Makes it the next choice. `card` is the one that a built-in game's move plays."""
    number = mind.kind_numbers[move.kind]
    kind, choice = mind.kinds[number], mind.choices[mind.choice_count]
    card, topic = move.card & KINDS - 1 if kind.has_card else card, 8 * (number or MOST_KINDS + move.kind)
    mind.choice_count, choice.is_shunned = mind.choice_count + 1, mind.is_named[move.kind]
    choice.count, choice.parts[0], mind.topic = 1, 0, topic
    if _is_new(mind, choice, card):
        note(mind, _KIND, 0, 0)
        if card:
            _note_card(mind, card, zones)
        close_part(mind)
    _note_arguments(mind, state, kind, move, choice, zones)
    mind.topic, before = topic, mind.feature_count
    _relate(mind, state, kind, move, card, zones)
    if mind.feature_count > before:
        choice.parts[choice.count] = close_part(mind)
        choice.count += 1
