from simulator.santoska import Move, View, strategy

from ._habits import average_card
from ._low import LowParams, play_low


@strategy
def counter(view: View, params: LowParams) -> Move:
    """Keeps each round's score low by rules of thumb that a person could follow.

    It values an unknown card at the average of those not yet seen, and replaces unknown cards first. It
    saves the cell above a costly card for that card's twin, and knows what a group of Santos earns. It
    moves up once its level is known and low, sooner if an opponent is higher. It stops once its top level
    is very low, unless that would put it out of the match. It never aims at exactly the limit.
    """
    return play_low(view, params, average_card(view, params.count))
