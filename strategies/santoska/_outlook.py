"""What each gap is worth to `champion`, as a chance of winning the match, and which cards may come."""

from simulator.santoska import EMPTY, SANTOS, Memory, View, floats, ints, param

from ._habits import copies_to_come
from ._steering import SteeringParams, room_of

LOWEST_GAP = -96
GAPS = 256
MOST_CARDS = EMPTY + 1  # which is above every card
MARGIN = 2  # blank cells on each side of a copied row, so that neighbours need no checks
ROW = 8 + 2 * MARGIN

# Going over the limit wins only if the others go further over.
BUST = 0.02
# From this many average cards up, players discard whatever they do not pair.
UNWANTED = 1.3
# Keeps the chances defined when every card has been seen.
TRACE = 0.001


class OutlookParams(SteeringParams):
    read_discards: bool = param(True, help="Expect high cards on the open pile, as the others shed them")
    plan_escape: bool = param(True, help="Keep a way back under the limit while an opponent may stop")
    floor: float = param(0.2, 0, 0.8, "The chance of winning from just under the limit")
    ceiling: float = param(0.9, 0.4, 1, "The chance of winning from far under the limit")
    half_way: float = param(0.3, 0.02, 1.5, "The room half way between those, in average cards a cell")
    danger: float = param(0.4, 0, 1.5, "The room under which an opponent may go out, in the same unit")
    retry: float = param(0.5, 0, 1, "The chance of a later hit in this round, from the best gap")
    best_gap: float = param(0.3, -2, 3, "That gap, in average cards")
    width: float = param(2.0, 0.3, 6, "The distance from it that halves the chance, in average cards")
    escape: float = param(1.0, 0, 4, "What a last turn sheds after a miss, in average cards")
    hazard: float = param(0.35, 0, 1, "The chance that an opponent who knows the top level stops in a turn")
    skew: float = param(0.5, 0, 1, "How much likelier a card is to be discarded, the more it scores")


class Outlook(Memory):
    """Working space. Nothing about the cards is carried from one decision to the next."""

    deck_average: float
    weighed_round: int = -1
    rivals_go_out: float = -1.0  # the chance for which the gaps were weighed
    at_end = floats(GAPS)  # by gap: the chance of winning if the round is scored now
    going_on = floats(GAPS)  # by gap: the chance if there are turns to come

    stop_chance: float  # that someone stops before the next turn
    card_limit: int
    points = ints(MOST_CARDS)
    adds = ints(MOST_CARDS)  # as `points`, but for a moment what each card adds in one cell
    shed = floats(MOST_CARDS)  # how much likelier each card is on the open pile than in the deck
    drawn = floats(MOST_CARDS)  # the chance of drawing each card
    offered = floats(MOST_CARDS)  # the chance of finding it on the open pile
    best_at_end = floats(MOST_CARDS)  # `at_end` with each card in its best cell
    best_going_on = floats(MOST_CARDS)
    row = ints(ROW)  # the top level
    below = ints(ROW)
    below_alone = ints(ROW)  # 1 where nothing but the top level can cancel the card below


def every_card(outlook: Outlook) -> range:
    """As `view.cards()`, but the compiler can see that they need no checks as indices."""
    return range(SANTOS, min(outlook.card_limit, MOST_CARDS))


def slot(gap: int) -> int:
    return min(max(gap - LOWEST_GAP, 0), GAPS - 1)


def _rivals_go_out(view: View, params: OutlookParams, grid: float) -> float:
    chance = 1.0
    for seat in range(view.players):
        if seat != view.me and view.is_playing(seat):
            chance *= max(0.0, 1 - room_of(view, seat) / (params.danger * grid + 1))
    return chance


def _after_miss(params: OutlookParams, gap: float, grid: float, rivals_go_out: float) -> float:
    """The chance of winning after a round that leaves `gap`. An average grid scores `grid`."""
    if gap < 0:
        return BUST * grid / (grid - gap)
    later = params.floor + (params.ceiling - params.floor) * gap / (gap + params.half_way * grid)
    return later + rivals_go_out * (max(params.ceiling, later) - later)


def _weigh_gaps(view: View, params: OutlookParams, outlook: Outlook) -> None:
    grid = outlook.deck_average * view.levels * view.columns
    rivals_go_out, escape = _rivals_go_out(view, params, grid), params.escape * outlook.deck_average
    if rivals_go_out == outlook.rivals_go_out:
        return
    outlook.rivals_go_out = rivals_go_out
    for gap in range(LOWEST_GAP, LOWEST_GAP + GAPS):
        off = (gap / outlook.deck_average - params.best_gap) / params.width
        hit = params.retry / (1 + off * off)
        poor_escape = _after_miss(params, gap + escape / 2, grid, rivals_go_out)
        good_escape = _after_miss(params, gap + escape * 3 / 2, grid, rivals_go_out)
        outlook.at_end[slot(gap)] = _after_miss(params, gap, grid, rivals_go_out)
        outlook.going_on[slot(gap)] = hit + (1 - hit) * (poor_escape + good_escape) / 2
    outlook.at_end[slot(0)] = outlook.going_on[slot(0)] = 1.0


def _note_deck(view: View, params: OutlookParams, outlook: Outlook) -> None:
    skew = params.skew if params.read_discards else 0.0
    for card in view.cards():
        outlook.points[card] = outlook.adds[card] = view.value(card)
        outlook.shed[card] = 1 - skew + skew * min(view.value(card) / outlook.deck_average, UNWANTED)
        outlook.card_limit = card + 1


def _weigh_cards(view: View, params: OutlookParams, outlook: Outlook) -> None:
    drawn = offered = 0.0
    for card in view.cards():
        copies = copies_to_come(view, card, params.count) + TRACE
        outlook.drawn[card], outlook.offered[card] = copies, copies * outlook.shed[card]
        drawn += outlook.drawn[card]
        offered += outlook.offered[card]
    for card in every_card(outlook):
        outlook.drawn[card] /= drawn
        outlook.offered[card] /= offered


def _stop_chance(view: View, params: OutlookParams) -> float:
    calm, top = 1.0, view.levels - 1
    for seat in range(view.players):
        if seat != view.me and view.level_of(seat) == top:
            fresh = 0
            for column in range(view.columns):
                fresh += not view.was_exchanged(seat, top, column)
            calm *= 1 - params.hazard * (fresh <= 1)
    return 1 - calm


def _copy_rows(view: View, outlook: Outlook) -> None:
    level = view.level
    for column in range(view.columns):
        below = view.card(level - 1, column)
        paired = level > 1 and view.card(level - 2, column) == below
        paired |= column > 0 and view.card(level - 1, column - 1) == below
        paired |= column < view.columns - 1 and view.card(level - 1, column + 1) == below
        outlook.row[MARGIN + column] = view.card(level, column)
        outlook.below[MARGIN + column], outlook.below_alone[MARGIN + column] = below, not paired


def survey(view: View, params: OutlookParams, outlook: Outlook) -> None:
    """Fills the outlook for a decision on the top level."""
    if outlook.weighed_round != view.round:  # the totals change only between rounds
        outlook.weighed_round = view.round
        _note_deck(view, params, outlook)
        _weigh_gaps(view, params, outlook)
    outlook.stop_chance = _stop_chance(view, params) if params.plan_escape else 0.0
    _weigh_cards(view, params, outlook)
    _copy_rows(view, outlook)
