"""What house rules do to the stocks: add a card, take one, or make them one that all share."""

from ...core.harness import harness_of
from ...core.hook_files import RuleError
from ...core.primitives.bits import choose
from ...core.primitives.hints import out_of_line
from . import match, piles
from .state import MAX_STOCK, SkipBoState


def _set_size(state: SkipBoState, seat: int, size: int) -> None:
    for other in range(state.players):
        owner = state.seats[other]
        if other == seat or state.shares_stock:
            owner.stock_size, owner.stock_top = size, state.stocks[owner.stock_base + size]


@out_of_line
def resize(state: SkipBoState, seat: int, size: int) -> None:
    if size > MAX_STOCK:
        raise RuleError("a stock holds at most 127 cards")
    _set_size(state, seat, size)
    match.count_stocks(state)


@out_of_line
def insert(state: SkipBoState, seat: int, card: int, under: int) -> None:
    """With `under` cards below it. The stocks lie end to end, so all are laid again."""
    laid, size = harness_of(state).scratch, 0
    for other in range(1 if state.shares_stock else state.players):
        owner = state.seats[other]
        base, owner.stock_base = owner.stock_base, size
        for place in range(owner.stock_size + 1):
            laid[size], size = state.stocks[base + place], size + 1
            if place == under and (other == seat or state.shares_stock):
                laid[size], size = card, size + 1
    for place in range(size):
        state.stocks[place] = laid[place]
    resize(state, seat, state.seats[seat].stock_size + 1)


@out_of_line
def share(state: SkipBoState) -> None:
    """The last seat's cards go on top."""
    size = 0
    for seat in range(1 if state.shares_stock else state.players):
        owner = state.seats[seat]
        for place in range(1, owner.stock_size + 1):
            state.stocks[size + place] = state.stocks[owner.stock_base + place]
        owner.stock_base, size = 0, size + owner.stock_size
    state.shares_stock = True
    resize(state, 0, size)


def play_shared(state: SkipBoState, pile: int) -> None:
    me = state.seats[state.seat]
    card, me.stock_played = me.stock_top, min(me.stock_played + 1, MAX_STOCK)
    _set_size(state, state.seat, me.stock_size - 1)
    leader = match.sole_leader(state)
    leader = choose(leader != 0, leader, state.stock_leader)
    state.stock_lead_changes += (leader != state.stock_leader) & (state.stock_leader != 0)
    state.stock_leader = leader
    piles.put_on_build(state, pile, card)
