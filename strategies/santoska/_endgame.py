"""`champion`'s search on the top level: each exchange now, then each card that may come next."""

from simulator.santoska import EMPTY, HOLDING, NOBODY, UNKNOWN, Move, View, draw, place, take, throw

from ._exchanging import ROUNDING
from ._outlook import MARGIN, ROW, Outlook, every_card, slot
from ._steering import NO_COLUMN, gap_of

# The search reaches two exchanges, so it can finish a grid with this many unknown cells.
DEPTH = 2
RULED_OUT = -1.0


def _added(outlook: Outlook, card: int, cell: int) -> int:
    """What a card adds in a blank cell. A Santos counts as a 5, which is near enough a turn ahead."""
    row, below = outlook.row, outlook.below
    left, right, under = row[cell - 1] == card, row[cell + 1] == card, below[cell] == card
    cancelled = int(left & (row[cell - 2] != card) & (below[cell - 1] != card))
    cancelled += int(right & (row[cell + 2] != card) & (below[cell + 1] != card))
    cancelled += int(under & (outlook.below_alone[cell] != 0))
    return int(outlook.points[card]) * (int(not (left | right | under)) - cancelled)


def _try_cell(outlook: Outlook, gap: int, cell: int) -> None:
    """Raises what each card would be worth next turn to what it would be in one cell."""
    adds = outlook.adds
    left, right, under = outlook.row[cell - 1], outlook.row[cell + 1], outlook.below[cell]
    adds[left], adds[right] = _added(outlook, left, cell), _added(outlook, right, cell)
    adds[under] = _added(outlook, under, cell)
    blank, may_stop = gap + _added(outlook, outlook.row[cell], cell), outlook.stop_chance > 0
    for card in every_card(outlook):
        after = slot(blank - adds[card])
        outlook.best_going_on[card] = max(outlook.best_going_on[card], outlook.going_on[after])
        if may_stop:
            outlook.best_at_end[card] = max(outlook.best_at_end[card], outlook.at_end[after])
    adds[left], adds[right], adds[under] = outlook.points[left], outlook.points[right], outlook.points[under]


def _place_every_card(view: View, outlook: Outlook, gap: int, unknown: int) -> None:
    """Finds what each card would be worth next turn. An unknown cell must be filled first."""
    at_end, going_on = (0.0, 0.0) if unknown else (outlook.at_end[slot(gap)], outlook.going_on[slot(gap)])
    for card in every_card(outlook):
        outlook.best_at_end[card], outlook.best_going_on[card] = at_end, going_on
    for cell in range(MARGIN, min(MARGIN + view.columns, ROW - MARGIN)):
        if outlook.row[cell] == UNKNOWN if unknown else outlook.row[cell] != EMPTY:
            _try_cell(outlook, gap, cell)


def _next_turn(outlook: Outlook) -> tuple[float, float]:
    """The worth of choosing between an open card and a draw: if that turn is the last, and if it is not."""
    last_draw = other_draw = last = other = 0.0
    for card in every_card(outlook):
        last_draw += outlook.drawn[card] * outlook.best_at_end[card]
        other_draw += outlook.drawn[card] * outlook.best_going_on[card]
    for card in every_card(outlook):
        last += outlook.offered[card] * max(outlook.best_at_end[card], last_draw)
        other += outlook.offered[card] * max(outlook.best_going_on[card], other_draw)
    return last, other


def _scored_now(view: View, outlook: Outlook, gap: int, unknown: int) -> float:
    if not unknown:
        return float(outlook.at_end[slot(gap)])
    worth = 0.0
    for card in view.cards():
        worth += outlook.drawn[card] * outlook.at_end[slot(gap - outlook.points[card])]
    return worth


def _worth(view: View, outlook: Outlook, gap: int, unknown: int) -> float:
    """The chance of winning with the outlook's row at the end of this turn."""
    if unknown >= DEPTH:
        return RULED_OUT
    if view.stopper != NOBODY or (gap == 0 and not unknown):
        return _scored_now(view, outlook, gap, unknown)
    if unknown and unknown == view.unknown_cells:  # there is no time for a turn that learns nothing
        return RULED_OUT
    _place_every_card(view, outlook, gap, unknown)
    last, other = _next_turn(outlook)
    stopped = last if view.rules.last_turn else _scored_now(view, outlook, gap, unknown)
    return outlook.stop_chance * stopped + (1 - outlook.stop_chance) * other


def _best_column(view: View, outlook: Outlook, card: int, gap: int, thrown: float) -> tuple[int, float]:
    best, most, unknown = NO_COLUMN, thrown, view.unknown_cells
    for column in range(view.columns):
        old = int(outlook.row[MARGIN + column])
        if old in (card, EMPTY) or (unknown and old != UNKNOWN and view.stopper == NOBODY):
            continue  # it is no better than a throw
        outlook.row[MARGIN + column] = card
        after = gap - view.score_change(card, view.level, column)
        worth = _worth(view, outlook, after, unknown - int(old == UNKNOWN))
        outlook.row[MARGIN + column] = old
        best, most = (column if worth > most else best), max(worth, most)
    return best, most


def _draw_beats(view: View, outlook: Outlook, worth: float, gap: int, thrown: float) -> bool:
    from_draw, untried = 0.0, 1.0
    for card in view.cards():
        from_draw += outlook.drawn[card] * _best_column(view, outlook, card, gap, thrown)[1]
        untried -= outlook.drawn[card]
        if from_draw + untried * thrown > worth + ROUNDING:  # any card can be thrown
            return True
        if from_draw + untried < worth - ROUNDING:
            return False
    return from_draw > worth


def search(view: View, outlook: Outlook) -> Move:
    """The exchange with the best chance of winning. Every unknown cell must be on the top level."""
    gap, holding = gap_of(view), view.phase == HOLDING
    thrown = _worth(view, outlook, gap, view.unknown_cells)
    if thrown == 1:  # a hit is kept
        return throw() if holding else draw()
    column, worth = _best_column(view, outlook, view.drawn_card if holding else view.open_card, gap, thrown)
    if holding:
        return throw() if column == NO_COLUMN else place(column)
    if column == NO_COLUMN or (worth < 1 and _draw_beats(view, outlook, worth, gap, thrown)):
        return draw()
    return take(column)
