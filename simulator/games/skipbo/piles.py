"""Moving cards between the piles. Nothing here checks that a move is legal."""

from ...engine.core import streams
from ...engine.core.harness import NOBODY, agent_in, notify
from ...engine.primitives.bits import choose
from ...engine.primitives.hints import out_of_line
from ...engine.primitives.structs import address_of, clear, copy_bytes
from .cards import NO_CARD, WILD, unit
from .rows import FLAG, at_pile, card_at, has_pile, piles_with, row_of
from .state import DEALT, DREW, MAX_RANK, PILE_FINISHED, RESHUFFLED, Player, Table


def _open_draw_pile(table: Table, size: int) -> None:
    tally = 0
    for position in range(size):
        tally += unit(table.draw_pile[position])
        table.draw_tallies[position + 1] = tally
    table.drawn, table.draw_end = 0, size


@out_of_line
def _shuffle_in_aside(table: Table) -> None:
    left, pile = table.draw_end - table.drawn, address_of(table.draw_pile)
    copy_bytes(pile, pile + table.drawn, left)
    copy_bytes(pile + left, address_of(table.aside), table.aside_size)
    size, table.aside_size = left + table.aside_size, 0
    streams.shuffle(table.cards, table.draw_pile, size)
    _open_draw_pile(table, size)
    notify(table, RESHUFFLED)


def _draw(table: Table, player: Player) -> None:
    first = table.drawn
    end = min(first + table.rules.hand - player.held, table.draw_end)
    player.hand += table.draw_tallies[end] - table.draw_tallies[first]
    player.held += end - first
    table.drawn = end
    notify(table, DREW)


def fill_hand(table: Table, player: Player) -> None:
    _draw(table, player)
    if player.held < table.rules.hand and table.aside_size:
        _shuffle_in_aside(table)
        _draw(table, player)


def take_from_hand(player: Player, card: int) -> None:
    player.hand -= unit(card)
    player.held -= 1


def take_from_stock(table: Table, owner: Player) -> int:
    card, size = owner.stock_top, owner.stock_size
    owner.stock_size, owner.stock_top = size - 1, owner.stock[size - 1]
    owner.played_in_turn[size] = table.turn
    return card


def discard_top(owner: Player, pile: int) -> int:
    return card_at(owner.showing, pile)


def _change_top(owner: Player, pile: int, old: int, new: int) -> None:
    owner.tops += unit(new) - unit(old)
    owner.showing ^= at_pile(old ^ new, pile)


def take_from_discards(owner: Player, pile: int) -> int:
    card, depth = discard_top(owner, pile), owner.depth[pile] - 1
    _change_top(owner, pile, card, owner.discards[pile][depth])
    owner.depth[pile] = depth
    return card


def put_on_discards(owner: Player, pile: int, card: int) -> None:
    depth = owner.depth[pile] + 1
    _change_top(owner, pile, discard_top(owner, pile), card)
    owner.depth[pile], owner.discards[pile][depth] = depth, card


def piles_taking(table: Table, card: int) -> int:
    return choose(card == WILD, table.taking_wilds, piles_with(table.needs, card))


def _set_need(table: Table, pile: int, old: int, new: int) -> None:
    table.needed += unit(new) - unit(old)
    table.needs += at_pile(1, pile) * (new - old)


def _empty_build_pile(table: Table, pile: int) -> None:
    copy_bytes(address_of(table.build[pile]), address_of(table.ranks), MAX_RANK)


def _finish_pile(table: Table, pile: int) -> None:
    # A copy of a fixed size is quicker, and the spare cards beyond `aside_size` are never read.
    copy_bytes(address_of(table.aside) + table.aside_size, address_of(table.build[pile]), MAX_RANK)
    table.aside_size += table.rules.top_rank
    _empty_build_pile(table, pile)
    _set_need(table, pile, table.rules.top_rank, 1)
    notify(table, PILE_FINISHED)
    if table.rules.recycle_at_once:
        _shuffle_in_aside(table)


def _bar_wild_on_wild(table: Table, pile: int, card: int, rank: int) -> None:
    """Notes whether a pile takes a wild, now that `card` goes on it as `rank`."""
    was_barred = not has_pile(table.taking_wilds, pile)
    is_barred = card == WILD and rank != table.rules.top_rank
    table.barred += is_barred * unit(rank + 1) - was_barred * unit(rank)
    table.taking_wilds ^= at_pile(FLAG * (is_barred != was_barred), pile)


def put_on_build(table: Table, pile: int, card: int) -> None:
    # A numbered card is its own rank, so the next decision need not wait for the pile to be looked up.
    rank = card
    if card == WILD:
        rank = card_at(table.needs, pile)
        table.build[pile][rank - 1] = WILD
    if not table.rules.wild_on_wild:
        _bar_wild_on_wild(table, pile, card, rank)
    if rank == table.rules.top_rank:
        _finish_pile(table, pile)
    else:
        _set_need(table, pile, rank, rank + 1)


def _clear_player(table: Table, seat: int) -> None:
    player, rules = table.seats[seat], table.rules
    player.hand = player.held = 0
    player.stock_size = player.stock_dealt = rules.stock + agent_in(table, seat).handicap
    player.partner = (seat + table.players // 2) % table.players if rules.teams else NOBODY
    player.side = 1 << seat | 1 << player.partner if rules.teams else 1 << seat
    player.tops, player.showing = rules.discard_piles * unit(NO_CARD), row_of(NO_CARD, rules.discard_piles)
    clear(player.depth)


def _clear_build_piles(table: Table) -> None:
    table.needed, table.needs = table.rules.build_piles * unit(1), row_of(1, table.rules.build_piles)
    table.taking_wilds, table.barred = piles_with(table.needs, 1), 0
    for pile in range(table.rules.build_piles):
        _empty_build_pile(table, pile)


def _deal_stocks(table: Table) -> int:
    """Deals round the table from the back of the deck, top cards first, and returns the cards left.

    So one deal starts alike whatever the deal size, which sharpens comparisons.
    """
    players, stock = table.players, table.rules.stock
    left = table.deck_size - players * stock
    for seat in range(players):
        player = table.seats[seat]
        size, first = player.stock_size, table.deck_size - 1 - seat
        for number in range(stock):
            player.stock[size - number] = table.draw_pile[first - number * players]
        for number in range(stock, size):
            left -= 1
            player.stock[size - number] = table.draw_pile[left]
        player.stock_top = player.stock[size]
    return left


@out_of_line
def deal(table: Table) -> None:
    streams.start(table.cards, table.key, streams.CARDS, table.round)
    copy_bytes(address_of(table.draw_pile), address_of(table.deck), table.deck_size)
    streams.shuffle(table.cards, table.draw_pile, table.deck_size)
    for seat in range(table.players):
        _clear_player(table, seat)
    _clear_build_piles(table)
    _open_draw_pile(table, _deal_stocks(table))
    table.aside_size = 0
    notify(table, DEALT)
