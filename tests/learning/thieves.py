"""A game whose moves and accessors take every kind of number that a layout must cope with."""

from typing import Annotated

from simulator.kit import Game, Options, State, Tabletop, ints, option


class Rules(Options):
    trouble: int = option(0, 0, 2, "1: a move that random play never meets. 2: a move that raises")


class Purses(State):
    coins = ints(4)
    waits: int  # in a row


game = Game("Thieves", Purses, Rules, players=(2, 4))


@game.move
def steal(table: Tabletop, state: Purses, seat: int, amount: Annotated[int, range(1, 4)]) -> None:
    state.coins[seat] -= amount
    state.coins[table.me] += amount
    state.waits = 0
    if state.coins[table.me] > 5:
        table.win(table.me)
    table.end_turn()


@game.move
def wait(state: Purses, options: Rules, patience: int) -> None:
    state.waits += 1
    if options.trouble == 2 and state.waits == 30:
        state.coins[state.waits] = 0


@game.offer
def moves(table: Tabletop, state: Purses, options: Rules) -> None:
    table.offer(wait(int(options.trouble == 1 and state.waits == 30)))
    for seat in range(table.players):
        if seat != table.me:
            table.offer(steal(seat, 1))
            table.offer(steal(seat, 2))


@game.view
def coins(state: Purses, seat: int) -> int:
    return state.coins[seat]


@game.view
def share(table: Tabletop, state: Purses, parts: Annotated[int, range(2, 4)]) -> float:
    return state.coins[table.me] / parts


@game.view
def plus(state: Purses, anything: int) -> int:
    return state.waits + anything


@game.view
def pair(state: Purses) -> tuple[int, int]:
    return state.waits, state.waits
