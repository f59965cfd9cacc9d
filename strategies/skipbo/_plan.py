"""Several moves, found at once and made one by one."""

from simulator.skipbo import Memory, Move, View, ints

LONGEST_PLAN = 48
MOVE_BITS = 32
_BYTE = 0xFF


class MovePlan(Memory):
    plan = ints(LONGEST_PLAN)  # of packed moves
    planned: int
    played: int
    began_at: int  # `view.moves_made` at the plan's first move


def pack(move: Move) -> int:
    return move.kind | move.card << 8 | move.source << 16 | move.target << 24


def unpack(word: int) -> Move:
    return Move(word & _BYTE, word >> 8 & _BYTE, word >> 16 & _BYTE, word >> 24 & _BYTE)


def begin(view: View, memory: MovePlan, length: int) -> Move:
    """Commits to the first `length` moves of `memory.plan`, and returns the first."""
    memory.planned, memory.played, memory.began_at = length, 0, view.moves_made
    return next_move(memory)


def next_move(memory: MovePlan) -> Move:
    memory.played += 1
    return unpack(int(memory.plan[memory.played - 1]))


def under_way(view: View, memory: MovePlan) -> bool:
    """Whether a plan has moves left. A slip, or a move chosen by another strategy, ends it."""
    if (
        memory.played < memory.planned
        and view.moves_made == memory.began_at + memory.played
        and view.last_move == unpack(int(memory.plan[memory.played - 1]))
    ):
        return True
    memory.planned = 0
    return False
