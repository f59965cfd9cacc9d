"""Which card to take and where to put it, by the habits that `ExchangeParams` names."""

from simulator.santoska import HOLDING, NOBODY, SANTOS, UNKNOWN, Move, View, draw, place, take, throw

from ._habits import ExchangeParams, copies_to_come
from .greedy import best_column

# A card that its owner chose and then forgot is worth about this share of an average one.
FORGOTTEN = 0.4
# A shortcut may change a sum of floats by less than this, so a closer call is worked out in full.
ROUNDING = 1e-9
LOWEST_NUMBER = SANTOS + 1
EVERY_CARD = -1
UNTRIED = 1e9


def _curiosity(view: View, params: ExchangeParams) -> float:
    return params.curiosity if params.explore and view.stopper == NOBODY else 0.0


def _hopes(view: View, params: ExchangeParams, average: float) -> tuple[float, float]:
    """For a card in a fresh cell: the points that it saves, and the share of the card below that it costs."""
    pair_hope = params.pair_hope if params.vertical_pairs and view.stopper == NOBODY else 0.0
    return average * (1 + _curiosity(view, params)), pair_hope


def _below(view: View, column: int) -> int:
    return view.estimate(max(view.level - 1, 0), column, 0)


def _saving(view: View, params: ExchangeParams, card: int, column: int, average: float) -> float:
    old = view.card(view.level, column)
    joining = int(card == SANTOS) - int(old == SANTOS)
    saving = float(view.gain(card, column, 0))
    if params.collect_santos and joining:
        hope = params.santos_hope if view.stopper == NOBODY else 0.0
        saving = hope * joining - view.score_change(card, view.level, column)
    if old != UNKNOWN:
        return saving
    if view.was_exchanged(view.me, view.level, column):
        return saving + average * FORGOTTEN
    learning, pair_hope = _hopes(view, params, average)
    return saving + learning - pair_hope * _below(view, column)


def _best_of_any(view: View, params: ExchangeParams, card: int, average: float) -> tuple[int, float]:
    """Where a card saves most, and how much. `exchange` has two quicker ways for the usual cases."""
    best, most = 0, -1e9
    for column in range(view.columns):
        saving = _saving(view, params, card, column, average)
        best, most = (column if saving > most else best), max(saving, most)
    return best, most


def _best_of_fresh(view: View, params: ExchangeParams, card: int, average: float) -> tuple[int, float]:
    best, most = 0, -1e9
    learning, pair_hope = _hopes(view, params, average)
    for column in range(view.columns):
        gain = float(view.gain(card, column, 0))
        if_fresh = gain + learning - pair_hope * _below(view, column)
        saving = if_fresh if view.card(view.level, column) == UNKNOWN else gain
        best, most = (column if saving > most else best), max(saving, most)
    return best, most


def _cards_at_hand(view: View) -> int:
    """A bit for the Santos, and for each card that is on your level or next to it."""
    cards, lower, upper = 1 << SANTOS, max(view.level - 1, 0), min(view.level + 1, view.levels - 1)
    for column in range(view.columns):
        cards |= 1 << view.card(lower, column) | 1 << view.card(upper, column)
        cards |= 1 << view.card(view.level, column)
    return cards


def _saving_of_draw(view: View, params: ExchangeParams, average: float, tried: int) -> float:
    """`tried` has a bit for each card to try in every column. The others differ only by their values."""
    total, cards, as_blank = 0.0, 0, UNTRIED
    for card in view.cards():
        if tried >> card & 1 or as_blank == UNTRIED:
            saving = _best_of_any(view, params, card, average)[1]
            as_blank = as_blank if tried >> card & 1 else saving + view.value(card)
        else:
            saving = as_blank - view.value(card)
        copies = copies_to_come(view, card, params.count)
        total += copies * max(0.0, saving)
        cards += copies
    return total / max(cards, 1)


def _is_too_high(view: View, params: ExchangeParams, average: float) -> bool:
    """Whether a draw beats the open card by their values alone. Pairs only help, if no card is negative."""
    is_high = view.value(view.open_card) > average * (1 - params.take_at) + ROUNDING
    return is_high and average > 0 and view.value(LOWEST_NUMBER) >= 0


def _weigh_open_card(view: View, params: ExchangeParams, average: float) -> Move:
    least, at_hand = average * params.take_at, _cards_at_hand(view)
    if not at_hand >> view.open_card & 1 and _is_too_high(view, params, average):
        return draw()
    column, saving = _best_of_any(view, params, view.open_card, average)
    if saving < least:
        return draw()
    from_draw = least + _saving_of_draw(view, params, average, at_hand)
    if abs(saving - from_draw) < ROUNDING:
        from_draw = least + _saving_of_draw(view, params, average, EVERY_CARD)
    return take(column) if saving >= from_draw else draw()


def exchange(view: View, params: ExchangeParams, average: float) -> Move:
    """Takes the open card if it saves more than a draw should, and places a drawn card if it saves at all."""
    holding = view.phase == HOLDING
    if params.weigh_draw and not holding:
        return _weigh_open_card(view, params, average)
    card = view.drawn_card if holding else view.open_card
    if view.fresh_on_level:
        column, saving = _best_of_fresh(view, params, card, average)
    else:
        column, gain = best_column(view, card)
        saving = float(gain)
    # Those miss a forgotten card, and a Santos that moves. One in another column is worth keeping anyway.
    has_santos = (card == SANTOS) | (view.card(view.level, column) == SANTOS)
    if has_santos + view.unknown_on_level != view.fresh_on_level:
        column, saving = _best_of_any(view, params, card, average)
    if holding:
        return place(column) if saving > 0 else throw()
    from_draw = average * (params.take_at + _curiosity(view, params) * min(view.fresh_on_level, 1))
    return take(column) if saving >= from_draw else draw()
