"""Sets of grid cells as 64-bit boards, a byte for each level, and the scoring done on them."""

from ...core.primitives.bits import count_bits, lowest_bit, shift_left, shift_right, signed
from ...core.primitives.hints import out_of_line

WIDTH = 8
CELLS = WIDTH * WIDTH
LONE_SANTOS = 5
SANTOS_BONUS = -5

_NOT_FIRST_COLUMN = signed(0xFEFEFEFEFEFEFEFE)
_NOT_LAST_COLUMN = 0x7F7F7F7F7F7F7F7F


def cell_at(level: int, column: int) -> int:
    return level * WIDTH + column


def only(cell: int) -> int:
    return shift_left(1, cell)


def count_on_level(board: int, level: int) -> int:
    return count_bits(board >> level * WIDTH & (1 << WIDTH) - 1)


def _shifted(board: int) -> tuple[int, int, int, int]:
    right, left = shift_left(board, 1) & _NOT_FIRST_COLUMN, shift_right(board, 1) & _NOT_LAST_COLUMN
    return right, left, shift_left(board, WIDTH), shift_right(board, WIDTH)


def beside(board: int) -> int:
    """The cells that neighbour any cell of a board."""
    right, left, up, down = _shifted(board)
    return right | left | up | down


def lonely(board: int) -> int:
    """The cells of a board that have no neighbour in it."""
    return board & ~beside(board)


def tips(board: int) -> int:
    """The cells of a board that have exactly one neighbour in it."""
    right, left, up, down = _shifted(board)
    return board & (right ^ left ^ up ^ down) & ~(right & left | up & down)


def more_lonely(equals: int, dependent: int) -> int:
    """How many more cells are lonely with a cell than without it.

    `equals` are its equal neighbours, and `dependent` the cells that would be lonely without it.
    """
    return (equals == 0) - count_bits(equals & dependent)


@out_of_line
def _bonus_of_groups(grouped: int) -> int:
    score = 0
    while grouped:
        group, grown = 0, only(lowest_bit(grouped))
        while grown != group:
            group, grown = grown, grown | beside(grown) & grouped
        score += SANTOS_BONUS * (count_bits(group) - 1)
        grouped &= ~group
    return score


def santos_bonus(board: int) -> int:
    """What the groups of Santos score. A lone one scores as any card does."""
    return _bonus_of_groups(board & beside(board)) if board & board - 1 else 0
