"""`champion`'s search on the top level: each exchange now, then each card that may come next."""

from simulator.santoska import HOLDING, NOBODY, UNKNOWN, Move, View, draw, place, take, throw

from ._outlook import MARGIN, Outlook, slot
from ._steering import NO_COLUMN, gap_of

# The search reaches two exchanges, so it can finish a grid with this many unknown cells.
DEPTH = 2
RULED_OUT = -1.0


def _added(outlook: Outlook, card: int, cell: int) -> int:
    """What a card adds in a blank cell. A Santos counts as a 5, which is near enough a turn ahead."""
    row, below = outlook.row, outlook.below
    left, right, under = row[cell - 1] == card, row[cell + 1] == card, below[cell] == card
    if not (left or right or under):
        return int(outlook.points[card])
    cancelled = int(left and row[cell - 2] != card and below[cell - 1] != card)
    cancelled += int(right and row[cell + 2] != card and below[cell + 1] != card)
    cancelled += int(under and outlook.below_alone[cell] != 0)
    return -int(outlook.points[card]) * cancelled


def _place_every_card(view: View, outlook: Outlook, gap: int, unknown: int) -> None:
    """Finds what each card would be worth next turn. An unknown cell must be filled first."""
    for card in view.cards():
        outlook.best_at_end[card] = 0.0 if unknown else outlook.at_end[slot(gap)]
        outlook.best_going_on[card] = 0.0 if unknown else outlook.going_on[slot(gap)]
    for cell in range(MARGIN, MARGIN + view.columns):
        if unknown and outlook.row[cell] != UNKNOWN:
            continue
        blank = gap + _added(outlook, outlook.row[cell], cell)
        for card in view.cards():
            after = slot(blank - _added(outlook, card, cell))
            outlook.best_at_end[card] = max(outlook.best_at_end[card], outlook.at_end[after])
            outlook.best_going_on[card] = max(outlook.best_going_on[card], outlook.going_on[after])


def _next_turn(view: View, outlook: Outlook, is_last: bool) -> float:
    """The worth of choosing between an open card and a draw."""
    best = outlook.best_at_end if is_last else outlook.best_going_on
    from_draw = worth = 0.0
    for card in view.cards():
        from_draw += outlook.drawn[card] * best[card]
    for card in view.cards():
        worth += outlook.offered[card] * max(best[card], from_draw)
    return worth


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
    last_turn = view.rules.last_turn
    stopped = _next_turn(view, outlook, True) if last_turn else _scored_now(view, outlook, gap, unknown)
    return outlook.stop_chance * stopped + (1 - outlook.stop_chance) * _next_turn(view, outlook, False)


def _best_column(view: View, outlook: Outlook, card: int, gap: int, thrown: float) -> tuple[int, float]:
    best, most = NO_COLUMN, thrown
    for column in range(view.columns):
        old = int(outlook.row[MARGIN + column])
        outlook.row[MARGIN + column] = card
        after = gap - view.score_change(card, view.level, column)
        worth = _worth(view, outlook, after, view.unknown_cells - int(old == UNKNOWN))
        outlook.row[MARGIN + column] = old
        best, most = (column if worth > most else best), max(worth, most)
    return best, most


def search(view: View, outlook: Outlook) -> Move:
    """The exchange with the best chance of winning. Every unknown cell must be on the top level."""
    gap, holding = gap_of(view), view.phase == HOLDING
    thrown = _worth(view, outlook, gap, view.unknown_cells)
    if thrown == 1:  # a hit is kept
        return throw() if holding else draw()
    column, worth = _best_column(view, outlook, view.drawn_card if holding else view.open_card, gap, thrown)
    if holding:
        return throw() if column == NO_COLUMN else place(column)
    if column == NO_COLUMN:
        return draw()
    from_draw = 0.0
    if worth < 1:
        for card in view.cards():
            from_draw += outlook.drawn[card] * _best_column(view, outlook, card, gap, thrown)[1]
    return take(column) if worth >= from_draw else draw()
