"""Several moves, found at once and made one by one."""

import numpy as np
from numpy.typing import NDArray

from simulator.skipbo import Memory, Move, View, ints

LONGEST_PLAN = 48
MOVE_FIELDS = len(Move._fields)


class Plan(Memory):
    plan = ints(LONGEST_PLAN, MOVE_FIELDS)
    planned: int
    played: int
    began_at: int  # `view.moves_made` at the plan's first move


def write_move(rows: NDArray[np.int64], row: int, move: Move) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3] = move


def read_move(rows: NDArray[np.int64], row: int) -> Move:
    return Move(int(rows[row, 0]), int(rows[row, 1]), int(rows[row, 2]), int(rows[row, 3]))


def begin(view: View, memory: Plan, length: int) -> Move:
    """Commits to the first `length` moves of `memory.plan`, and returns the first."""
    memory.planned, memory.played, memory.began_at = length, 0, view.moves_made
    return next_move(memory)


def next_move(memory: Plan) -> Move:
    memory.played += 1
    return read_move(memory.plan, memory.played - 1)


def under_way(view: View, memory: Plan) -> bool:
    """Whether a plan has moves left. A slip, or a move chosen by another strategy, ends it."""
    if (
        memory.played < memory.planned
        and view.moves_made == memory.began_at + memory.played
        and view.last_move == read_move(memory.plan, memory.played - 1)
    ):
        return True
    memory.planned = 0
    return False
