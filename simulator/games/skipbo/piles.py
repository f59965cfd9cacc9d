"""Moving cards between the piles. Nothing here checks that a move is legal."""

from ...core import streams
from ...core.primitives.bits import choose, shift_left, shift_right
from ...core.primitives.hints import out_of_line
from ...core.primitives.sets import WIDTH
from ...core.primitives.structs import address_of, clear, copy_bytes, fill_bytes, word_at
from ...core.state import NOBODY
from ...core.steps import announce, shuffle_afresh
from ...core.streams import Stream
from .cards import NO_CARD, WILD, cards_in, count_in, lowest, unit
from .rows import FLAG, at_pile, byte_at, card_at, has_pile, piles_with, row_of
from .state import DEALT, DREW, MAX_PILES, MAX_RANK, PACKET, PILE_FINISHED, RESHUFFLED, Seat, SkipBoState

_USUAL_HAND = 5
_CARD = (1 << WIDTH) - 1
_DEEPEST = WIDTH * (PACKET - 1)


def _close_up_draw_pile(state: SkipBoState) -> int:
    left, pile = state.draw_end - state.drawn, address_of(state.draw_pile)
    copy_bytes(pile, pile + state.drawn, left)
    return left


@out_of_line
def _shuffle_in_aside(state: SkipBoState) -> None:
    left = _close_up_draw_pile(state)
    copy_bytes(address_of(state.draw_pile) + left, address_of(state.aside), state.aside_size)
    state.drawn, state.draw_end, state.aside_size = 0, left + state.aside_size, 0
    streams.shuffle(state.cards, state.draw_pile, state.draw_end)
    announce(state, RESHUFFLED)


def _unit_at(places: int, number: int) -> int:
    return 1 << (byte_at(places, number) & 63)  # which a processor's shift does by itself


def _tally_of_few(state: SkipBoState, first: int, count: int) -> int:
    """Of up to five cards of the draw pile, with no loop, whose length a processor would have to guess."""
    places = (word_at(address_of(state.draw_pile) + first) & at_pile(1, count) - 1) * WIDTH
    tally = _unit_at(places, 0) + _unit_at(places, 1) + _unit_at(places, 2) + _unit_at(places, 3)
    return tally + _unit_at(places, 4) - (_USUAL_HAND - count) * unit(NO_CARD)


def _draw(state: SkipBoState, player: Seat) -> None:
    first = state.drawn
    count = min(max(player.full_hand - player.held, 0), state.draw_end - first)
    state.drawn = first + count
    player.held += count
    tally = 0
    if count > _USUAL_HAND:
        count -= _USUAL_HAND
        tally = _tally_of_few(state, first + count, _USUAL_HAND)
    tally += _tally_of_few(state, first, count)
    player.hand += tally
    announce(state, DREW, tally)


@out_of_line
def _draw_the_rest(state: SkipBoState, player: Seat) -> None:
    _shuffle_in_aside(state)
    _draw(state, player)


def fill_hand(state: SkipBoState, player: Seat) -> None:
    _draw(state, player)
    if player.held < player.full_hand and state.aside_size:
        _draw_the_rest(state, player)


def take_from_draw_pile(state: SkipBoState) -> int:
    if state.drawn == state.draw_end and state.aside_size:
        _shuffle_in_aside(state)
    if state.drawn == state.draw_end:
        return NO_CARD
    state.drawn += 1
    return state.draw_pile[state.drawn - 1]


def take_from_hand(player: Seat, card: int) -> None:
    player.hand -= unit(card)
    player.held -= 1


def piles_taking(state: SkipBoState, card: int) -> int:
    return choose(card == WILD, state.taking_wilds, piles_with(state.needs, card))


def steps_to(state: SkipBoState, card: int) -> int:
    """The fewest cards to play before it fits."""
    if card == NO_CARD or piles_taking(state, card):
        return 0
    fewest = 1 if card == WILD else state.rules.top_rank
    for pile in range(state.rules.build_piles):
        steps = card - card_at(state.needs, pile)
        fewest = min(fewest, choose(steps < 0, steps + state.rules.top_rank, steps))
    return fewest


def _set_need(state: SkipBoState, pile: int, old: int, new: int) -> None:
    state.needed += unit(new) - unit(old)
    state.needs += at_pile(1, pile) * (new - old)


def _empty_build_pile(state: SkipBoState, pile: int) -> None:
    copy_bytes(address_of(state.build[pile]), address_of(state.ranks), MAX_RANK)


def _finish_pile(state: SkipBoState, pile: int) -> None:
    # A copy of a fixed size is quicker, and the spare cards beyond `aside_size` are never read.
    copy_bytes(address_of(state.aside) + state.aside_size, address_of(state.build[pile]), MAX_RANK)
    state.aside_size += state.rules.top_rank
    _empty_build_pile(state, pile)
    _set_need(state, pile, state.rules.top_rank, 1)
    announce(state, PILE_FINISHED)
    if state.rules.recycle_at_once:
        _shuffle_in_aside(state)


def _bar_wilds(state: SkipBoState, pile: int, is_barred: bool, old: int, new: int) -> None:
    """Notes whether a pile takes a wild, now that it needs another rank."""
    was_barred = not has_pile(state.taking_wilds, pile)
    state.barred += is_barred * unit(new) - was_barred * unit(old)
    state.taking_wilds ^= at_pile(FLAG * (is_barred != was_barred), pile)


def put_on_build(state: SkipBoState, pile: int, card: int) -> None:
    # A numbered card is its own rank, so the next decision need not wait for the pile to be looked up.
    rank = card
    if card == WILD:
        rank = card_at(state.needs, pile)
        state.build[pile][rank - 1] = WILD
    if not state.rules.wild_on_wild:
        _bar_wilds(state, pile, card == WILD and rank != state.rules.top_rank, rank, rank + 1)
    if rank == state.rules.top_rank:
        _finish_pile(state, pile)
    else:
        _set_need(state, pile, rank, rank + 1)


def build_top(state: SkipBoState, pile: int) -> int:
    need = card_at(state.needs, pile)
    return state.build[pile][need - 2] if need > 1 else NO_CARD


def take_from_build(state: SkipBoState, pile: int) -> int:
    card, need = build_top(state, pile), card_at(state.needs, pile)
    if card != NO_CARD:
        state.build[pile][need - 2] = need - 1
        _set_need(state, pile, need, need - 1)
        is_barred = build_top(state, pile) == WILD and not state.rules.wild_on_wild
        _bar_wilds(state, pile, is_barred, need, need - 1)
    return card


def _pile_name(seat: int, pile: int) -> int:
    return seat * MAX_PILES + pile


def _find_buried(state: SkipBoState, name: int, end: int) -> int:
    """A discard pile may grow to hold most of the deck, so its deepest cards lie in a common store."""
    end -= 1
    while state.buried_in[end] != name:
        end -= 1
    return end


@out_of_line
def _dig_up(state: SkipBoState, name: int) -> int:
    place = _find_buried(state, name, state.buried_count)
    card = state.buried[place]
    state.buried_count -= 1
    for later in range(place, state.buried_count):
        state.buried[later], state.buried_in[later] = state.buried[later + 1], state.buried_in[later + 1]
    return card


def discard_top(owner: Seat, pile: int) -> int:
    return card_at(owner.showing, pile)


def _change_top(owner: Seat, pile: int, old: int, new: int) -> None:
    owner.tops += unit(new) - unit(old)
    owner.showing ^= at_pile(old ^ new, pile)


def take_from_discards(state: SkipBoState, seat: int, pile: int) -> int:
    owner = state.seats[seat]
    card, depth = discard_top(owner, pile), owner.depth[pile] - 1
    packet = shift_right(owner.packets[pile], WIDTH)
    _change_top(owner, pile, card, packet & _CARD)
    owner.depth[pile], owner.packets[pile] = depth, packet
    if depth >= PACKET:
        owner.packets[pile] |= shift_left(_dig_up(state, _pile_name(seat, pile)), _DEEPEST)
    return card


def put_on_discards(state: SkipBoState, seat: int, pile: int, card: int) -> None:
    owner = state.seats[seat]
    packet, depth = owner.packets[pile], owner.depth[pile]
    if depth >= PACKET:
        place, state.buried_count = state.buried_count, state.buried_count + 1
        state.buried[place], state.buried_in[place] = shift_right(packet, _DEEPEST), _pile_name(seat, pile)
    _change_top(owner, pile, discard_top(owner, pile), card)
    owner.depth[pile], owner.packets[pile] = depth + 1, shift_left(packet, WIDTH) | card


def discard_card(state: SkipBoState, seat: int, pile: int, depth: int) -> int:
    """The card `depth` places under the top, or NO_CARD."""
    owner, place = state.seats[seat], state.buried_count
    if depth < PACKET:
        return owner.packets[pile] >> WIDTH * depth & _CARD
    if depth >= owner.depth[pile]:
        return NO_CARD
    for _ in range(PACKET, depth + 1):
        place = _find_buried(state, _pile_name(seat, pile), place)
    return state.buried[place]


def _clear_seat(state: SkipBoState, seat: int) -> None:
    player, rules = state.seats[seat], state.rules
    player.hand = player.held = player.stock_played = 0
    player.full_hand = rules.hand + player.extra_hand
    player.partner = (seat + state.players // 2) % state.players if rules.teams else NOBODY
    player.side = 1 << seat | 1 << player.partner if rules.teams else 1 << seat
    player.tops, player.showing = rules.discard_piles * unit(NO_CARD), row_of(NO_CARD, rules.discard_piles)
    clear(player.depth)
    clear(player.packets)


def _clear_build_piles(state: SkipBoState) -> None:
    state.needed, state.needs = state.rules.build_piles * unit(1), row_of(1, state.rules.build_piles)
    state.taking_wilds, state.barred = piles_with(state.needs, 1), 0
    for pile in range(state.rules.build_piles):
        _empty_build_pile(state, pile)


def _deal_stocks(state: SkipBoState) -> None:
    """Deals round the table from the back of the deck, top cards first.

    So one deal starts alike whatever the deal size, which sharpens comparisons.
    """
    players, stock, deck_size, base = state.players, state.rules.stock, state.draw_end, 0
    shared = stock  # what every stock has
    for seat in range(players):
        shared = min(shared, stock + state.seats[seat].handicap)
    left = deck_size - players * shared
    for seat in range(players):
        player = state.seats[seat]
        player.stock_base, player.stock_size = base, stock + player.handicap
        state.stocks[base] = NO_CARD  # a rule may have moved the stocks in the last game
        top = base + player.stock_size
        for number in range(shared):
            state.stocks[top - number] = state.draw_pile[deck_size - 1 - seat - number * players]
        for number in range(shared, player.stock_size):
            left -= 1
            state.stocks[top - number] = state.draw_pile[left]
        player.stock_top, base = state.stocks[top], top + 1
    state.drawn, state.draw_end = 0, left


def gather_deck(state: SkipBoState) -> None:
    """Puts all the cards in the draw pile, in order."""
    rules = state.rules
    state.draw_end = rules.top_rank * rules.copies + rules.wilds
    for rank in range(rules.top_rank):
        fill_bytes(address_of(state.draw_pile) + rank * rules.copies, rank + 1, rules.copies)
    fill_bytes(address_of(state.draw_pile) + state.draw_end - rules.wilds, WILD, rules.wilds)


def clear_table(state: SkipBoState) -> None:
    for seat in range(state.players):
        _clear_seat(state, seat)
    _clear_build_piles(state)
    state.aside_size, state.buried_count, state.shares_stock = 0, 0, False


def deal(state: SkipBoState) -> None:
    streams.shuffle(state.cards, state.draw_pile, state.draw_end)
    clear_table(state)
    _deal_stocks(state)
    announce(state, DEALT)


def _covered_stock(state: SkipBoState, seat: int) -> range:
    """Where its face-down cards lie. A shared stock counts as seat 0's."""
    owner = state.seats[seat]
    size = 0 if state.shares_stock and seat > 0 else owner.stock_size
    return range(owner.stock_base + 1, owner.stock_base + size)


def unseen(state: SkipBoState, card: int) -> int:
    count = 0
    for position in range(state.drawn, state.draw_end):
        count += state.draw_pile[position] == card
    for seat in range(state.players):
        count += count_in(state.seats[seat].hand, card) * (seat != state.seat)
        for position in _covered_stock(state, seat):
            count += state.stocks[position] == card
    return count


def resample(state: SkipBoState, seat: int, stream: Stream) -> None:
    """Gathers the other hands and the stocks' face-down cards into the draw pile, and deals them again."""
    pool, size = state.draw_pile, _close_up_draw_pile(state)
    for other in range(state.players):
        owner = state.seats[other]
        for position in _covered_stock(state, other):
            pool[size], size = state.stocks[position], size + 1
        while owner.hand and other != seat:
            pool[size] = lowest(cards_in(owner.hand))
            owner.hand, size = owner.hand - unit(pool[size]), size + 1
    shuffle_afresh(state, stream, pool, size)
    for other in range(state.players):
        owner = state.seats[other]
        for position in _covered_stock(state, other):
            state.stocks[position], size = pool[size - 1], size - 1
        for _ in range(owner.held * (other != seat)):
            owner.hand, size = owner.hand + unit(pool[size - 1]), size - 1
    state.drawn, state.draw_end = 0, size
