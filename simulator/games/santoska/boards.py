"""Sets of grid cells as 64-bit boards, a byte for each level, and the scoring done on them."""

from ...engine.bits import count_bits, lowest_bit, shift_left, shift_right, signed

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


def beside(board: int) -> int:
    """The cells that neighbour any cell of a board."""
    sideways = shift_left(board, 1) & _NOT_FIRST_COLUMN | shift_right(board, 1) & _NOT_LAST_COLUMN
    return sideways | shift_left(board, WIDTH) | shift_right(board, WIDTH)


def lonely(board: int) -> int:
    """The cells of a board that have no neighbour in it."""
    return board & ~beside(board)


def more_lonely(board: int, near: int) -> int:
    """By how many a board's lonely cells grow when it gains a cell whose neighbours are `near`."""
    return (board & near == 0) - count_bits(lonely(board) & near)


def santos_score(board: int) -> int:
    score = LONE_SANTOS * count_bits(lonely(board))
    grouped = board & beside(board)
    while grouped:
        group, grown = 0, only(lowest_bit(grouped))
        while grown != group:
            group, grown = grown, grown | beside(grown) & grouped
        score += SANTOS_BONUS * (count_bits(group) - 1)
        grouped &= ~group
    return score
