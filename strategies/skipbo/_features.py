"""Describes a position to `champion`'s scorer, as a list of rows of its weights.

Each table below has a row for every combination of up to three small numbers. Larger numbers share
the last row. Any change here needs the scorers trained again.
"""

from typing import NamedTuple

from simulator.skipbo import NO_CARD, WILD, Move, View, ints

from ._basics import aim, drawable, side_stock
from ._masks import Mask, all_ranks, following, highest_in, size
from ._position import Position, dug_from, in_hand, need, takes_wild
from ._sight import NO_AIM, NOTHING, Sight, count_gaps, distance, find_runs, lay_out

# What happens next: a stock card is turned up, a new hand is drawn, a card is discarded, or the turn passes.
PHASES = 4
NEW_STOCK_CARD, NEW_HAND, TO_DISCARD, TURN_OVER = range(PHASES)
MOST_FEATURES = 104


class Table(NamedTuple):
    start: int
    first: int
    second: int
    third: int


_tables = [Table(0, 0, 0, 0)]


def _row_count() -> int:
    last = _tables[-1]
    return last.start + last.first * last.second * last.third


def _table(first: int, second: int, third: int = 1) -> Table:
    _tables.append(Table(_row_count(), first, second, third))
    return _tables[-1]


_RANKS, _AIMS, _CARDS = NO_AIM, NO_AIM + 1, NOTHING + 1  # How many values each kind of distance takes.
_UNKNOWN_GAPS = 8

PILE_COUNTS, HAND_AND_RANKS, SWITCHES, WILD_SHARE = _table(6, 6), _table(8, 4), _table(16, 1), _table(6, 2)
STOCKS, SUPPLY, RIVAL_CARDS = _table(7, 7), _table(16, 5), _table(6, 8)
HAND, REACH, WILD_REACH = _table(PHASES, 5, 6), _table(2, _AIMS, 4), _table(2, _AIMS, 4)
OWN_GAPS, RACE, COVER = _table(2, 10, 5), _table(2, 9, 6), _table(9, 9)
RIVAL_GAPS, RIVAL_HISTORY, RIVAL_REACH = _table(2, 7, 6), _table(6, 5, 3), _table(2, _AIMS)
RIVAL_WAIT, OTHERS_GAPS, BLOCK = _table(6, 5, 4), _table(6, 5), _table(2, 6, 4)
BUILD_PLACE, BUILD_GAPS, BUILD_HEIGHT = _table(_AIMS, _AIMS), _table(9, 7, 2), _table(_RANKS, 3, 2)
HELD_PLACE, HELD_COMPANY = _table(_AIMS, _RANKS), _table(_AIMS, 4, 3)
TOP_PLACE, TOP_DEPTH = _table(_CARDS, _RANKS), _table(_CARDS, 8)
PILE_ORDER, BURIED = _table(_CARDS, _CARDS), _table(_CARDS, 6, 2)
ROWS = _row_count()


class Features(Sight):
    setting_count: int
    feature_count: int
    features = ints(MOST_FEATURES)


class Scene(NamedTuple):
    """What the parts of a description share."""

    going_on: int  # 1 if the player makes another play before the next player does
    target: int  # NO_CARD if the stock card is about to be turned up
    needed: Mask
    held: Mask
    tops: Mask
    wilds: int  # in the hand and on the discards


def note(memory: Features, table: Table, first: int, second: int, third: int) -> None:
    row = min(first, table.first - 1) * table.second + min(second, table.second - 1)
    memory.features[memory.feature_count] = table.start + row * table.third + min(third, table.third - 1)
    memory.feature_count += 1


def _lead(view: View, needed: Mask, card: int) -> int:
    """The fewest plays before a numbered card fits."""
    top_rank = view.rules.top_rank
    turned = (needed | needed << top_rank) >> card & all_ranks(view)  # with the card as the top rank
    return top_rank - highest_in(turned)


def _reach(view: View, reached: Mask, cards: Mask) -> Mask:
    """The ranks that build piles can be brought to need with these cards."""
    # Adding 1 at the start of a run of cards carries to its end. Two laps let a run pass the top rank.
    top_rank, ranks = view.rules.top_rank, all_ranks(view)
    laps = (cards & ranks) | (cards & ranks) << top_rank
    swept = (laps + (reached & laps)) ^ laps
    return (reached | swept | swept >> top_rank | swept >> 2 * top_rank) & ranks


def note_setting(view: View, memory: Features) -> None:
    """Notes what no play of this search can change."""
    rules = view.rules
    switches = 8 * rules.refill + 4 * rules.wild_on_wild + 2 * rules.discard_wilds + rules.teams
    memory.feature_count = 0
    note(memory, PILE_COUNTS, rules.build_piles - 1, rules.discard_piles - 1, 0)
    note(memory, HAND_AND_RANKS, rules.hand - 1, (rules.top_rank - 3) // 3, 0)
    note(memory, SWITCHES, switches, 0, 0)
    note(memory, WILD_SHARE, 24 * rules.wilds // (rules.copies * rules.top_rank), int(rules.forced_ones), 0)
    note(memory, RIVAL_CARDS, view.hand_size(view.next_player), size(memory.rival_tops & ~1), 0)
    memory.setting_count = memory.feature_count


def _note_progress(view: View, memory: Features, phase: int, position: Position) -> None:
    left = side_stock(view, view.me) - (phase == NEW_STOCK_CARD)
    note(memory, STOCKS, max(left - 1, 0), side_stock(view, view.next_player) - 1, 0)
    spare = max(drawable(view) + position.held - view.rules.hand, 0)
    note(memory, SUPPLY, min(spare // 2, 6 + spare // 8), view.players - 2, 0)
    note(memory, HAND, phase, in_hand(position, WILD), position.held - in_hand(position, WILD))


def _note_hand(view: View, memory: Features, position: Position, scene: Scene) -> Mask:
    """Returns the mask of the hand's distances."""
    cards, distances = scene.held, 0
    led = following(view, scene.held | scene.tops)
    while cards:
        card = highest_in(cards)
        cards -= 1 << card
        away = distance(view, card, scene.target)
        distances |= 1 << away
        note(memory, HELD_PLACE, away, _lead(view, scene.needed, card), 0)
        company = 2 * (scene.tops >> card & 1) + (led >> card & 1)
        note(
            memory,
            HELD_COMPANY,
            distance(view, card, memory.rival_target),
            company,
            in_hand(position, card) - 1,
        )
    return distances


def _note_discards(view: View, memory: Features, position: Position, ending: Move, scene: Scene) -> None:
    for pile in range(view.discard_piles):
        top, second, third = (
            int(memory.cards[pile, 0]),
            int(memory.cards[pile, 1]),
            int(memory.cards[pile, 2]),
        )
        depth = view.discard_size(view.me, pile) - dug_from(position, pile, False)
        depth += (ending.card != NO_CARD) & (ending.target == pile)
        lead = _lead(view, scene.needed, top) * ((top > NO_CARD) & (top < WILD))
        note(memory, TOP_PLACE, distance(view, top, scene.target), lead, 0)
        note(memory, TOP_DEPTH, distance(view, top, memory.rival_target), min(depth, 3 + depth // 3), 0)
        step = distance(view, second, top)
        note(memory, PILE_ORDER, step, distance(view, third, second), 0)
        rise = min(distance(view, top, second), 5)
        note(
            memory,
            BURIED,
            distance(view, second, scene.target),
            rise,
            (scene.held | scene.tops) >> second & 1,
        )


def _note_builds(view: View, memory: Features, position: Position, scene: Scene, held: Mask) -> None:
    own = rival = others = WILD
    seen, plenty = 0, drawable(view) // 12
    for pile in range(view.build_piles):
        rank = need(position, pile)
        away = distance(view, rank, scene.target)
        gaps = _UNKNOWN_GAPS if away == NO_AIM else min(count_gaps(memory, away, held), _UNKNOWN_GAPS - 1)
        theirs = int(memory.rival_gaps[rank])
        note(memory, BUILD_PLACE, away, distance(view, rank, memory.rival_target), 0)
        note(memory, BUILD_GAPS, gaps, theirs, seen >> rank & 1)
        note(memory, BUILD_HEIGHT, view.rules.top_rank - rank, plenty, int(takes_wild(position, pile)))
        own, rival, others = min(own, gaps), min(rival, theirs), min(others, int(memory.others_gaps[rank]))
        seen |= 1 << rank
    holding = view.hand_size(view.next_player)
    note(memory, OWN_GAPS, scene.going_on, own + (scene.target == WILD), scene.wilds)
    note(memory, RACE, scene.going_on, own if own == _UNKNOWN_GAPS else max(own - scene.wilds, 0), rival)
    note(memory, RIVAL_GAPS, scene.going_on, rival, holding)
    note(memory, RIVAL_HISTORY, rival, memory.gaps_left, holding // 2)
    note(memory, RIVAL_WAIT, rival, memory.rival_wait, memory.gaps_left)
    note(memory, OTHERS_GAPS, others, view.players - 2, 0)


def _note_reach(view: View, memory: Features, scene: Scene) -> None:
    cards = scene.held | scene.tops
    reached = _reach(view, scene.needed, cards)
    with_wild = _reach(view, reached | following(view, reached), cards)
    note(memory, REACH, scene.going_on, size(reached), scene.wilds)
    note(memory, WILD_REACH, scene.going_on, size(with_wild), scene.wilds)
    note(memory, COVER, size(cards & all_ranks(view)), size(scene.tops & all_ranks(view)), 0)
    note(memory, RIVAL_REACH, scene.going_on, size(_reach(view, scene.needed, memory.rival_tops)), 0)
    past = following(view, 1 << memory.rival_target) & ~scene.needed
    ease = 2 * (past & reached != 0) + (past & with_wild != 0)
    note(memory, BLOCK, scene.going_on, _lead(view, scene.needed, memory.rival_target), ease)


def _survey(view: View, memory: Features, phase: int, position: Position) -> Scene:
    target = NO_CARD if phase == NEW_STOCK_CARD else aim(view, view.me)
    find_runs(view, memory, target)
    needed = held = tops = 0
    for pile in range(view.build_piles):
        needed |= 1 << need(position, pile)
    for card in range(1, WILD):
        held |= min(in_hand(position, card), 1) << card
    for pile in range(memory.piles):
        tops |= 1 << int(memory.cards[pile, 0])
    wilds = in_hand(position, WILD) + memory.open_wilds
    return Scene(int(phase <= NEW_HAND), target, needed, held, tops, wilds)


def describe(view: View, memory: Features, phase: int, position: Position, ending: Move) -> None:
    """Fills `memory.features`. `ending` is the discard whose card has just left the hand, or a pass."""
    lay_out(view, memory, view.me, position, ending)
    scene = _survey(view, memory, phase, position)
    memory.feature_count = memory.setting_count
    _note_progress(view, memory, phase, position)
    _note_builds(view, memory, position, scene, _note_hand(view, memory, position, scene))
    _note_discards(view, memory, position, ending, scene)
    _note_reach(view, memory, scene)
