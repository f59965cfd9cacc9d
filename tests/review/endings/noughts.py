"""Tic-tac-toe."""

from simulator.kit import Card, Game, Layout, State, Zone, ints

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class Board(State):
    cells = ints(9)  # the seat, from 1


game = Game("Noughts", Board, players=(2, 2))


@game.move
def mark(table, state, cell: int):
    state.cells[cell] = table.me + 1
    for a, b, c in LINES:
        if state.cells[a] == state.cells[b] == state.cells[c] == table.me + 1:
            table.win(table.me)
            return
    if table.turn == 9:
        table.tie()
    table.end_turn()


@game.offer
def moves(table, state):
    for cell in range(9):
        if not state.cells[cell]:
            table.offer(mark(cell))


@game.scene
def scene(state):
    yield Zone(
        "board", Layout.GRID, [[Card(" XO"[cell], True) for cell in row] for row in state.cells.reshape(3, 3)]
    )
