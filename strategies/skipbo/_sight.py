"""How near `champion` and its rivals are to their stock cards, judging by the cards in sight.

Ranks wrap round from the top rank to 1, so a card is known here by its *distance*: how many plays
before a stock card it comes. The *gaps* of a build pile are the cards still missing on the way.
"""

from itertools import product

import numpy as np

from simulator.skipbo import DISCARD, NO_CARD, NOBODY, WILD, Memory, Move, View, ints, pass_turn

from ._basics import aim, partner_of, side_stock
from ._masks import Mask, discards_mask, size
from ._position import Position, dug_from

LEVELS = 3  # How far down a discard pile is looked at.
MOST_PILES = 16  # A player's and their partner's.
# What stands for the distance when the stock card is wild or unknown, for a wild, and for no card.
NO_AIM, WILD_CARD, NOTHING = range(12, 15)


def _distance(top_rank: int, target: int, card: int) -> int:
    if card in (NO_CARD, WILD):
        return WILD_CARD if card == WILD else NOTHING
    return NO_AIM if target in (NO_CARD, WILD) else (target - card) % max(top_rank, 1)


# Indexed by three numbers of four bits each, so that a mask takes the place of three range checks.
_DISTANCES = np.array([_distance(*cards) for cards in product(range(16), repeat=3)], np.uint8)


class Sight(Memory):
    piles: int
    cards = ints(MOST_PILES, LEVELS)  # the upper cards of the discard piles laid out last
    runs = ints(MOST_PILES)  # for each, a mask of the distances that can be played off it in order
    open_wilds: int
    # The rest holds for a whole turn.
    watched_at: int
    rival_target: int
    rival_tops: int
    rival_gaps = ints(WILD)  # the next player's, on a pile that needs each rank
    others_gaps = ints(WILD)  # the fewest of any later opponent
    rival_stock: int
    rival_wait: int  # turns since the next player's last stock card: time to gather wilds
    gaps_left: int  # the next player's gaps when this turn began


def distance(view: View, card: int, target: int) -> int:
    return int(_DISTANCES[(view.rules.top_rank << 8 | target << 4 | card) & 0xFFF])


def lay_out(view: View, memory: Sight, seat: int, position: Position, ending: Move) -> None:
    """Copies the upper cards of the discard piles that a seat plays from, as they are after `ending`."""
    count = view.discard_piles
    memory.piles = count if view.partner == NOBODY else 2 * count
    for pile in range(memory.piles):
        partner = pile >= count
        owner, source = (partner_of(view, seat), pile - count) if partner else (seat, pile)
        for level in range(LEVELS):
            depth = dug_from(position, source, partner) + level
            memory.cards[pile, level] = view.discard_card(owner, source, depth)
    if ending.kind == DISCARD:
        for level in range(LEVELS - 1, 0, -1):
            memory.cards[ending.target, level] = memory.cards[ending.target, level - 1]
        memory.cards[ending.target, 0] = ending.card


def find_runs(view: View, memory: Sight, target: int) -> None:
    wilds = 0
    for pile in range(memory.piles):
        run, last = 0, NO_AIM
        for level in range(LEVELS):
            away = distance(view, int(memory.cards[pile, level]), target)
            wild = (away == WILD_CARD) & (last == NO_AIM)
            follows = (away > 0) & (away < last)
            wilds += wild
            run |= int(follows) << away
            last = away * follows + last * wild
        memory.runs[pile] = run
    memory.open_wilds = wilds


def count_gaps(memory: Sight, away: int, held: Mask) -> int:
    """The gaps of a build pile at a distance, before any wild is spent. `held` is a mask of distances."""
    way = (2 << away) - 2
    for pile in range(memory.piles):
        run = int(memory.runs[pile])
        held |= run * (run <= way)
    return size(way & ~held)


def watch_rivals(view: View, memory: Sight, position: Position) -> None:
    """Works out the opponents' gaps, once a turn."""
    now = view.turn + (view.round << 32)
    if memory.watched_at == now:
        return
    stock = side_stock(view, view.next_player)
    memory.rival_wait = memory.rival_wait + 1 if stock == memory.rival_stock else 0
    memory.watched_at, memory.rival_stock = now, stock
    memory.rival_target, memory.rival_tops = (
        aim(view, view.next_player),
        discards_mask(view, view.next_player, 0),
    )
    for rank in range(WILD):
        memory.rival_gaps[rank] = memory.others_gaps[rank] = WILD
    for seat in range(view.players):
        if seat != view.me and seat != view.partner:
            target = aim(view, seat)
            lay_out(view, memory, seat, position, pass_turn())
            find_runs(view, memory, target)
            fewest = memory.rival_gaps if seat == view.next_player else memory.others_gaps
            for rank in range(1, view.rules.top_rank + 1):
                gaps = 0 if target == WILD else count_gaps(memory, distance(view, rank, target), 0)
                fewest[rank] = min(fewest[rank], max(gaps - memory.open_wilds, 0))
    memory.gaps_left = WILD
    for pile in range(view.build_piles):
        memory.gaps_left = min(memory.gaps_left, int(memory.rival_gaps[view.needs(pile)]))
