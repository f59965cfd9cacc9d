from simulator.skipbo import Move, Params, View, has, param, play_stock, strategy
from simulator.vectors import add_row

from ._lines import MOST_POSITIONS
from ._lookahead import Lookahead, think
from ._network import Scorer, load
from ._plan import next_move, under_way
from ._sight import watch_rivals

VERSION = 2

DUEL, CROWD, HOUSE = load("duel"), load("crowd"), load("house")


class ChampionParams(Params):
    positions: int = param(32, 1, MOST_POSITIONS, "The most positions that one search looks at")
    stops: int = param(2, 1, 20, "At how many of the best places to stop every discard is tried")


def has_usual_rules(view: View) -> bool:
    rules = view.rules
    deck = rules.copies == 12 and rules.wilds == 18 and rules.top_rank == 12
    places = rules.hand == 5 and rules.build_piles == 4 and rules.discard_piles == 4
    freedoms = rules.refill and rules.discard_wilds and rules.wild_on_wild and not rules.forced_ones
    return deck and places and freedoms and not rules.teams


def scorer_for(view: View) -> Scorer:
    usual = DUEL if view.players == 2 else CROWD
    return Scorer(usual if has_usual_rules(view) else HOUSE, add_row)


@strategy
def champion(view: View, params: ChampionParams, memory: Lookahead) -> Move:
    """Searches lines of play through its turn, and picks the one that a learned scorer likes best.

    A line ends at a stock card, a new hand or a discard. It tries a wild only where that may lead to one of
    the first two, or to a block. The scorer is a small network that weighs both players' ways to their
    stock cards, the cards kept and the order of the discards. There is one for two players, one for more,
    and one for house rules.
    """
    if under_way(view, memory):
        return next_move(memory)
    watch_rivals(view, memory)
    if has(view.needed, view.stock_top(view.me)):
        return play_stock(view.pile_for(view.stock_top(view.me)))
    return think(view, memory, scorer_for(view), params.positions, params.stops)
