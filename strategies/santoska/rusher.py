from simulator.santoska import NOBODY, Move, View, arriba, param, stop, strategy

from ._exchanging import exchange
from ._habits import ExchangeParams, average_card


class RusherParams(ExchangeParams):
    explore: bool = param(False, help="Replace an unknown card even with a middling one")


def _wants_arriba(view: View) -> bool:
    """A free Arriba brings new cards within reach. One that costs a turn is made only to reach a Stop."""
    if not view.rules.arriba_costs_turn:
        return True
    return view.stopper == NOBODY and not view.rules.stop_anywhere


@strategy
def rusher(view: View, params: RusherParams) -> Move:
    """Stops as early as the rules allow, to catch the others with unknown cards.

    It spends one turn on each level, or stops on the first with `stop_anywhere`. It exchanges as `counter`
    does, but gives nothing to learn a card, having no time to use what it learns.
    """
    if view.can_stop:
        return stop()
    if view.can_arriba and _wants_arriba(view):
        return arriba()
    return exchange(view, params, average_card(view, params.count))
