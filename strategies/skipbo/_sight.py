"""How near `champion` and its rivals are to their stock cards, judging by the cards in sight.

Ranks wrap round from the top rank to 1, so a card is known here by its *distance*: how many plays
before a stock card it comes. The *gaps* of a build pile are the cards still missing on the way.
A *chart* is a number under 16 for each card, in one word.
"""

from itertools import product

import numpy as np

from simulator.skipbo import NO_CARD, NOBODY, WILD, Memory, View, ints

from ._basics import Mask, aim, discards_mask, partner_of, side_stock, size
from ._network import NO_AIM, NOTHING, WILD_CARD

MOST_PILES = 16  # A player's and their partner's.
_CARDS = range(WILD + 1)


def at(chart: int, card: int) -> int:
    return chart >> 4 * card & 15


def _distance(top_rank: int, target: int, card: int) -> int:
    if card in (NO_CARD, WILD):
        return WILD_CARD if card == WILD else NOTHING
    return NO_AIM if target in (NO_CARD, WILD) else (target - card) % max(top_rank, 1)


def _run(*distances: int) -> int:
    """The distances that can be played off a pile in order, and in the top bits the wilds above them."""
    run, wilds, last = 0, 0, NO_AIM
    for away in distances:
        if away == WILD_CARD and not run:
            wilds += 1
        elif 0 < away < last:
            run, last = run | 1 << away, away
        else:
            break
    return run | wilds << NO_AIM


# Indexed by numbers of four bits each, so that a mask takes the place of their range checks.
_DISTANCES = np.array(
    [
        sum(_distance(top, aim, card) << 4 * card for card in _CARDS)
        for top, aim in product(range(16), repeat=2)
    ]
)
_RUNS = np.array([_run(*key) for key in product(range(16), repeat=3)], np.uint16)


class Sight(Memory):
    # Of the discard piles laid out last.
    runs = ints(MOST_PILES)
    wilds = ints(MOST_PILES)
    # The rest holds for a whole turn.
    watched_at: int
    rival_target: int
    rival_tops: int
    rival_gaps: int  # a chart of the next player's, on a pile that needs each rank
    others_gaps: int  # the fewest of any later opponent
    rival_stock: int
    rival_wait: int  # turns since the next player's last stock card: time to gather wilds
    gaps_left: int  # the next player's gaps when this turn began


def distances(view: View, target: int) -> int:
    """A chart of each card's."""
    return int(_DISTANCES[(view.rules.top_rank << 4 | target) & 0xFF])


def open_piles(view: View) -> int:
    """How many discard piles a seat plays from. Its partner's count on from its own."""
    return min(view.discard_piles * (1 if view.partner == NOBODY else 2), MOST_PILES)


def upper_cards(view: View, seat: int, source: int, dug: int) -> tuple[int, int, int]:
    return (
        view.discard_card(seat, source, dug),
        view.discard_card(seat, source, dug + 1),
        view.discard_card(seat, source, dug + 2),
    )


def find_run(memory: Sight, pile: int, aways: int, cards: tuple[int, int, int]) -> None:
    top, second, third = cards
    key = at(aways, top) << 8 | at(aways, second) << 4 | at(aways, third)
    run = int(_RUNS[key])
    memory.runs[pile], memory.wilds[pile] = run & (1 << NO_AIM) - 1, run >> NO_AIM


def count_gaps(view: View, memory: Sight, away: int, held: Mask) -> int:
    """The gaps of a build pile at a distance, before any wild is spent. `held` is a mask of distances."""
    way = (2 << away) - 2
    for pile in range(open_piles(view)):
        run = int(memory.runs[pile])
        held |= run * (run <= way)
    return size(way & ~held)


def _fewest_gaps(view: View, memory: Sight, seat: int, others: int) -> int:
    """A chart of the lesser of a seat's gaps and those of another chart."""
    target, count = aim(view, seat), view.discard_piles
    aways, wilds, fewest = distances(view, target), 0, 0
    for pile in range(open_piles(view)):
        owner, source = (seat, pile) if pile < count else (partner_of(view, seat), pile - count)
        find_run(memory, pile, aways, upper_cards(view, owner, source, 0))
        wilds += int(memory.wilds[pile])
    for rank in range(1, view.rules.top_rank + 1):
        gaps = 0 if target == WILD else count_gaps(view, memory, at(aways, rank), 0)
        fewest |= min(at(others, rank), max(gaps - wilds, 0)) << 4 * rank
    return fewest


_FAR = sum(WILD << 4 * card for card in _CARDS)


def watch_rivals(view: View, memory: Sight) -> None:
    """Works out the opponents' gaps, once a turn."""
    now, rival = view.turn + (view.round << 32), view.next_player
    if memory.watched_at == now:
        return
    stock = side_stock(view, rival)
    memory.rival_wait = memory.rival_wait + 1 if stock == memory.rival_stock else 0
    memory.watched_at, memory.rival_stock = now, stock
    memory.rival_target, memory.rival_tops = aim(view, rival), discards_mask(view, rival, 0)
    memory.rival_gaps = memory.others_gaps = _FAR
    for seat in range(view.players):
        if seat != view.me and seat != view.partner:
            fewest = _fewest_gaps(view, memory, seat, _FAR if seat == rival else memory.others_gaps)
            if seat == rival:
                memory.rival_gaps = fewest
            else:
                memory.others_gaps = fewest
    memory.gaps_left = WILD
    for pile in range(view.build_piles):
        memory.gaps_left = min(memory.gaps_left, at(memory.rival_gaps, view.needs(pile)))
