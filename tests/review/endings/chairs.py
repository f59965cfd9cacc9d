"""Each player rolls a die, and is out on a 1. The last one in wins. Any may call a truce."""

from simulator.kit import Card, Game, Layout, State, Zone, ints


class Dice(State):
    rolled = ints(10)


game = Game("Chairs", Dice, players=(2, 10))


@game.move
def roll(table, state, rng):
    state.rolled[table.me] = 1 + rng.below(6)
    if state.rolled[table.me] == 1:
        table.knock_out(table.me)
    for seat in range(table.players):
        if table.players_in == 1 and not table.is_out(seat):
            table.win(seat)
    table.end_turn()


@game.move
def truce(table):
    table.tie()


@game.offer
def moves(table):
    table.offer(roll())
    table.offer(truce())


@game.scene
def scene(table, state):
    for owner in range(table.players):
        yield Zone("die", Layout.HAND, [[Card(str(state.rolled[owner]), True)]], owner)


@game.strategy
def roller(view):
    return roll()


@game.strategy
def dove(view):
    return truce()
