"""The first to move may win for their side, or agree a draw."""

from simulator.kit import Game, State


class Nothing(State):
    unused: int


game = Game("Pairs", Nothing, players=(4, 10), teams=2)


@game.move
def claim(table):
    table.win(table.me)


@game.move
def agree(table):
    table.tie()


@game.offer
def moves(table):
    table.offer(claim())
    table.offer(agree())
