"""Each adds 0 or 1, and the team with more wins."""

from simulator.kit import Game, Move, Random, State, Tabletop, View, ints


class Sums(State):
    side = ints(2)


game = Game("Pairs", Sums, players=(4, 10), teams=2)


@game.move
def add(table: Tabletop, state: Sums, rng: Random, points: int) -> None:
    state.side[table.me % 2] += points
    if table.me < table.players - 1:
        table.end_turn()
        return
    best = rng.below(2) if state.side[0] == state.side[1] else int(state.side[1] > state.side[0])
    table.win(best)


@game.offer
def moves(table: Tabletop) -> None:
    table.offer(add(0))
    table.offer(add(1))


@game.strategy
def high(view: View) -> Move:
    return add(1)


@game.strategy
def low(view: View) -> Move:
    return add(0)
