"""Tic-tac-toe in plain arrays, with a perfect player."""

from functools import cache

import numpy as np

from simulator.kit import Game, Move, Random, State, Tabletop, View, ints

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class Board(State):
    cells = ints(9)


game = Game("Noughts", Board, players=(2, 2))


@game.move
def mark(table: Tabletop, state: Board, cell: int) -> None:
    state.cells[cell] = table.me + 1
    if any(all(state.cells[one] == table.me + 1 for one in line) for line in LINES):
        table.win(table.me)
    elif table.turn == 9:
        table.tie()
    table.end_turn()


@game.offer
def moves(table: Tabletop, state: Board) -> None:
    for cell in range(9):
        if not state.cells[cell]:
            table.offer(mark(cell))


@game.view
def mark_at(state: Board, cell: int) -> int:
    return state.cells[cell]


@cache
def worth(board: int) -> int:
    """To whoever has just moved. A board has a digit in base 3 for each cell."""
    cells = [board // 3**cell % 3 for cell in range(9)]
    if any(cells[one] == cells[two] == cells[three] != 0 for one, two, three in LINES):
        return 1
    sign = 2 - cells.count(0) % 2
    return -max((worth(board + sign * 3**cell) for cell in range(9) if not cells[cell]), default=0)


WORTHS = np.array([*map(worth, range(3**9))])


@game.strategy
def perfect(view: View, rng: Random) -> Move:
    """Makes any of the best moves."""
    board = sum(view.mark_at(cell) * 3**cell for cell in range(9))
    legal = (view.legal_move(number) for number in range(view.legal_move_count))
    return max(legal, key=lambda move: WORTHS[board + (view.me + 1) * 3**move.target] + rng.uniform() / 2)
