"""Seat 0 bets on a die. The safe bet mostly wins, and the long shot pays better."""

from simulator.kit import Game, State


class Purse(State):
    chips: int


game = Game("Wager", Purse, players=(2, 2))


def settle(table, state, chips):
    state.chips = chips
    table.win(0 if chips > 0 else 1)


@game.move
def safe(table, state, rng):
    settle(table, state, 1 if rng.below(6) else -11)


@game.move
def long_shot(table, state, rng):
    settle(table, state, -2 if rng.below(6) else 22)


@game.offer
def moves(table):
    table.offer(safe())
    table.offer(long_shot())


@game.payoff
def chips(state, seat):
    return -state.chips if seat else state.chips


@game.strategy
def timid(view):
    return safe()
