from simulator.santoska import (
    ENDING,
    HOLDING,
    NOBODY,
    Move,
    View,
    arriba,
    carry_on,
    draw,
    place,
    stop,
    strategy,
    take,
    throw,
)

TOO_HIGH = 1000  # for an unknown cell, so that no level that has one is low


def best_column(view: View, card: int) -> tuple[int, int]:
    """The leftmost column with the highest gain, and that gain."""
    best, most = 0, -1000
    for column in range(view.columns):
        gain = view.gain(card, column)
        best, most = (column if gain > most else best), max(gain, most)
    return best, most


def level_is_done(view: View) -> bool:
    is_low = view.level_estimate(TOO_HIGH) <= 2 * view.columns
    return is_low | (view.turns_on_level >= 3 * view.columns)


def wants_to_stop(view: View) -> bool:
    return view.level == view.levels - 1 and level_is_done(view)


@strategy
def greedy(view: View) -> Move:
    """Makes the exchange that lowers its own estimate most. The fixed yardstick.

    It moves up, or stops, once its level averages 2 points a card or has had 3 turns a card.
    """
    if view.phase == HOLDING:
        column, gain = best_column(view, view.drawn_card)
        return place(column) if gain >= 1 else throw()
    if view.can_stop and wants_to_stop(view):
        return stop()
    if view.phase == ENDING:
        return carry_on()
    wants_arriba = level_is_done(view) if view.stopper == NOBODY else not view.rules.arriba_costs_turn
    if view.can_arriba & wants_arriba:  # one branch is easier to predict than two
        return arriba()
    column, gain = best_column(view, view.open_card)
    return take(column) if gain >= 3 else draw()
