"""Tic-tac-toe, with no view and no scene."""

from simulator.kit import Game, State, ints

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class Board(State):
    cells = ints(9)


game = Game("Noughts", Board, players=(2, 2))


@game.move
def mark(table, state, cell: int):
    state.cells[cell] = table.me + 1
    if any(all(state.cells[one] == table.me + 1 for one in line) for line in LINES):
        table.win(table.me)
    elif table.turn == 9:
        table.tie()
    table.end_turn()


@game.offer
def moves(table, state):
    for cell in range(9):
        if not state.cells[cell]:
            table.offer(mark(cell))
