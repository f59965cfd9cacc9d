"""Describes a position to `champion`'s scorer, as a sum of rows of its weights.

Any change of meaning here needs the scorers trained again.
"""

from typing import NamedTuple

from simulator.skipbo import DISCARD, NO_CARD, NOBODY, WILD, Move, View, ints
from simulator.vectors import Sums

from . import _network as network
from ._basics import Mask, aim, all_ranks, drawable, following, highest_in, lead, reach, side_stock, size
from ._network import NEW_HAND, NEW_STOCK_CARD, NO_AIM, PILE_ORDER, TOP_DEPTH, Scorer, capped, note, row
from ._position import Position, at_pile, dug_from, in_hand, leftmost, need, takes_wild
from ._sight import MOST_PILES, Sight, at, count_gaps, distances, find_run, open_piles, upper_cards

_STALE = 0x7F  # More cards than can be dug from a pile.
_ALL_STALE = _STALE * 0x0101010101010101
_MOST_GAPS, _UNKNOWN_GAPS = 7, 8


class Features(Sight):
    # What no play of this search can change.
    target: int
    own_stock: int
    next_stock: int  # the next player's side's
    next_held: int
    drawable: int
    plenty: int  # of those, in dozens
    aways: int  # a chart of the distances from the player's own stock card
    rival_aways: int
    # The discard piles of the position that was laid out last. Only one that has changed is looked at again.
    dug: int
    partner_dug: int
    tops = ints(MOST_PILES)
    seconds = ints(MOST_PILES)
    rises = ints(MOST_PILES)  # the distance of the top card from the second
    depth_rows = ints(MOST_PILES)  # of the scorer's weights
    order_rows = ints(MOST_PILES)


class Situation(NamedTuple):
    """What the parts of a description share."""

    going_on: int  # 1 if the player makes another play before the next player does
    target: int  # NO_CARD if the stock card is about to be turned up
    aways: int  # a chart of the distances from it
    needed: Mask
    held: Mask
    tops: Mask
    wilds: int  # in the hand and on the discards


def forget_discards(view: View, memory: Features) -> None:
    memory.dug = _ALL_STALE >> 8 * (8 - view.discard_piles)
    memory.partner_dug = 0 if view.partner == NOBODY else memory.dug


def _lay_pile(view: View, memory: Features, pile: int, cards: tuple[int, int, int], depth: int) -> None:
    top, second, third = cards
    from_second = distances(view, second)
    find_run(memory, pile, memory.aways, cards)
    memory.tops[pile], memory.seconds[pile], memory.rises[pile] = top, second, min(at(from_second, top), 5)
    memory.depth_rows[pile] = row(TOP_DEPTH, at(memory.rival_aways, top), min(depth, 3 + depth // 3, 7), 0)
    memory.order_rows[pile] = row(PILE_ORDER, at(distances(view, top), second), at(from_second, third), 0)


def _lay_changed(view: View, memory: Features, position: Position, changed: int, partner: bool) -> None:
    seat, first = (view.partner, view.discard_piles) if partner else (view.me, 0)
    while changed:
        source = leftmost(changed)
        changed &= ~at_pile(_STALE, source)
        dug = dug_from(position, source, partner)
        depth = view.discard_size(seat, source) - dug
        _lay_pile(view, memory, first + source, upper_cards(view, seat, source, dug), depth)


def lay_out(view: View, memory: Features, position: Position, ending: Move) -> None:
    """The piles as they are in a position, after a discard or a pass."""
    stale = at_pile(_STALE, ending.target) if ending.kind == DISCARD else 0
    _lay_changed(view, memory, position, (memory.dug ^ position.dug) & ~stale, False)
    if view.partner != NOBODY:
        _lay_changed(view, memory, position, memory.partner_dug ^ position.partner_dug, True)
    memory.dug, memory.partner_dug = position.dug | stale, position.partner_dug
    if stale:
        dug = dug_from(position, ending.target, False)
        top, second, _ = upper_cards(view, view.me, ending.target, dug)
        depth = view.discard_size(view.me, ending.target) - dug + 1
        _lay_pile(view, memory, ending.target, (ending.card, top, second), depth)


def _target(memory: Features, phase: int) -> int:
    return NO_CARD if phase == NEW_STOCK_CARD else memory.target


def note_setting(view: View, memory: Features, scorer: Scorer, sums: Sums) -> Sums:
    """Notes what no play of this search can change. Each of its positions is described on top of that."""
    rules, rival = view.rules, view.next_player
    memory.target, memory.drawable = aim(view, view.me), drawable(view)
    memory.plenty = min(memory.drawable // 12, 2)
    memory.own_stock, memory.next_stock = side_stock(view, view.me), side_stock(view, rival)
    memory.next_held = view.hand_size(rival)
    memory.aways, memory.rival_aways = distances(view, memory.target), distances(view, memory.rival_target)
    forget_discards(view, memory)
    switches = 8 * rules.refill + 4 * rules.wild_on_wild + 2 * rules.discard_wilds + rules.teams
    wild_share = 24 * rules.wilds // (rules.copies * rules.top_rank)
    sums = note(scorer, sums, capped(network.PILE_COUNTS, rules.build_piles - 1, rules.discard_piles - 1, 0))
    sums = note(scorer, sums, capped(network.HAND_AND_RANKS, rules.hand - 1, (rules.top_rank - 3) // 3, 0))
    sums = note(scorer, sums, capped(network.SWITCHES, switches, 0, 0))
    sums = note(scorer, sums, capped(network.WILD_SHARE, wild_share, int(rules.forced_ones), 0))
    return note(scorer, sums, capped(network.RIVAL_CARDS, memory.next_held, size(memory.rival_tops & ~1), 0))


def note_builds(
    view: View, memory: Features, scorer: Scorer, sums: Sums, phase: int, position: Position
) -> Sums:
    """Notes what no discard can change, so that all those from one position share it."""
    aways, going_on = distances(view, _target(memory, phase)), int(phase <= NEW_HAND)
    rival = others = WILD
    needed = 0
    for pile in range(view.build_piles):
        rank = need(position, pile)
        height, is_open = view.rules.top_rank - rank, int(takes_wild(position, pile))
        sums = note(scorer, sums, row(network.BUILD_PLACE, at(aways, rank), at(memory.rival_aways, rank), 0))
        sums = note(scorer, sums, row(network.BUILD_HEIGHT, height, memory.plenty, is_open))
        rival, others = min(rival, at(memory.rival_gaps, rank)), min(others, at(memory.others_gaps, rank))
        needed |= 1 << rank
    left = memory.own_stock - (phase == NEW_STOCK_CARD)
    sums = note(scorer, sums, capped(network.STOCKS, max(left - 1, 0), memory.next_stock - 1, 0))
    rival_reach = size(reach(view, needed, memory.rival_tops))
    sums = note(scorer, sums, row(network.RIVAL_REACH, going_on, rival_reach, 0))
    sums = note(scorer, sums, capped(network.RIVAL_GAPS, going_on, rival, memory.next_held))
    sums = note(scorer, sums, capped(network.RIVAL_HISTORY, rival, memory.gaps_left, memory.next_held // 2))
    sums = note(scorer, sums, capped(network.RIVAL_WAIT, rival, memory.rival_wait, memory.gaps_left))
    return note(scorer, sums, capped(network.OTHERS_GAPS, others, view.players - 2, 0))


def _note_supply(
    view: View, memory: Features, scorer: Scorer, sums: Sums, phase: int, position: Position
) -> Sums:
    wilds, spare = in_hand(position, WILD), max(memory.drawable + position.held - view.rules.hand, 0)
    sums = note(scorer, sums, capped(network.SUPPLY, min(spare // 2, 6 + spare // 8), view.players - 2, 0))
    return note(scorer, sums, capped(network.HAND, phase, wilds, position.held - wilds))


def _note_hand(
    view: View, memory: Features, scorer: Scorer, sums: Sums, position: Position, now: Situation
) -> tuple[Sums, Mask]:
    """Also gives the mask of the hand's distances."""
    cards, held_aways = now.held, 0
    led = following(view, now.held | now.tops)
    while cards:
        card = highest_in(cards)
        cards -= 1 << card
        away = at(now.aways, card)
        held_aways |= 1 << away
        company = 2 * (now.tops >> card & 1) + (led >> card & 1)
        spares = min(in_hand(position, card) - 1, 2)
        sums = note(scorer, sums, row(network.HELD_PLACE, away, lead(view, now.needed, card), 0))
        sums = note(scorer, sums, row(network.HELD_COMPANY, at(memory.rival_aways, card), company, spares))
    return sums, held_aways


def _note_discards(view: View, memory: Features, scorer: Scorer, sums: Sums, now: Situation) -> Sums:
    for pile in range(min(view.discard_piles, MOST_PILES)):
        top, second = int(memory.tops[pile]), int(memory.seconds[pile])
        wait = lead(view, now.needed, top) * (all_ranks(view) >> top & 1)
        is_spare, rise = (now.held | now.tops) >> second & 1, int(memory.rises[pile])
        sums = note(scorer, sums, row(network.TOP_PLACE, at(now.aways, top), wait, 0))
        sums = note(scorer, sums, int(memory.depth_rows[pile]))
        sums = note(scorer, sums, int(memory.order_rows[pile]))
        sums = note(scorer, sums, row(network.BURIED, at(now.aways, second), rise, is_spare))
    return sums


def _note_gaps(
    view: View, memory: Features, scorer: Scorer, sums: Sums, position: Position, now: Situation, held: Mask
) -> Sums:
    own = rival = WILD
    seen = 0
    for pile in range(view.build_piles):
        rank = need(position, pile)
        away, theirs = at(now.aways, rank), at(memory.rival_gaps, rank)
        gaps = _UNKNOWN_GAPS if away == NO_AIM else min(count_gaps(view, memory, away, held), _MOST_GAPS)
        sums = note(scorer, sums, row(network.BUILD_GAPS, gaps, min(theirs, 6), seen >> rank & 1))
        own, rival, seen = min(own, gaps), min(rival, theirs), seen | 1 << rank
    net = own if own == _UNKNOWN_GAPS else max(own - now.wilds, 0)
    sums = note(scorer, sums, capped(network.OWN_GAPS, now.going_on, own + (now.target == WILD), now.wilds))
    return note(scorer, sums, capped(network.RACE, now.going_on, net, rival))


def _note_reach(view: View, memory: Features, scorer: Scorer, sums: Sums, now: Situation) -> Sums:
    cards, going_on, wilds = now.held | now.tops, now.going_on, min(now.wilds, 3)
    reached = reach(view, now.needed, cards)
    with_wild = reach(view, reached | following(view, reached), cards)
    past = following(view, 1 << memory.rival_target) & ~now.needed
    ease = 2 * (past & reached != 0) + (past & with_wild != 0)
    ranks = all_ranks(view)
    sums = note(scorer, sums, row(network.REACH, going_on, size(reached), wilds))
    sums = note(scorer, sums, row(network.WILD_REACH, going_on, size(with_wild), wilds))
    sums = note(scorer, sums, capped(network.COVER, size(cards & ranks), size(now.tops & ranks), 0))
    rival_lead = lead(view, now.needed, memory.rival_target)
    return note(scorer, sums, capped(network.BLOCK, going_on, rival_lead, ease))


def _survey(view: View, memory: Features, phase: int, position: Position) -> Situation:
    target = _target(memory, phase)
    needed, tops, wilds = 0, 0, in_hand(position, WILD)
    for pile in range(view.build_piles):
        needed |= 1 << need(position, pile)
    for pile in range(open_piles(view)):
        tops |= 1 << int(memory.tops[pile])
        wilds += int(memory.wilds[pile])
    held = position.cards & (1 << WILD) - 1
    return Situation(int(phase <= NEW_HAND), target, distances(view, target), needed, held, tops, wilds)


def note_cards(
    view: View, memory: Features, scorer: Scorer, sums: Sums, phase: int, position: Position, ending: Move
) -> Sums:
    """Notes the rest. `ending` is the discard whose card has just left the hand, or no discard."""
    lay_out(view, memory, position, ending)
    now = _survey(view, memory, phase, position)
    sums = _note_supply(view, memory, scorer, sums, phase, position)
    sums, held = _note_hand(view, memory, scorer, sums, position, now)
    sums = _note_gaps(view, memory, scorer, sums, position, now, held)
    sums = _note_discards(view, memory, scorer, sums, now)
    return _note_reach(view, memory, scorer, sums, now)
