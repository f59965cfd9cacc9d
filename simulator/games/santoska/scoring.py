"""What a grid scores."""

from ...engine.primitives.bits import count_bits, lowest_bit
from .boards import lonely, only, santos_score
from .knowledge import remember
from .state import FIRST_NUMBER, SANTOS, UNKNOWN, Player, Table


def score_of_card(table: Table, card: int, board: int) -> int:
    """What the copies of one card score when they lie on `board`."""
    return santos_score(board) if card == SANTOS else table.points[card] * count_bits(lonely(board))


def known_score(table: Table, player: Player) -> int:
    score = santos_score(player.boards[SANTOS])
    for card in range(FIRST_NUMBER, table.card_limit):
        score += table.points[card] * count_bits(lonely(player.boards[card]))
    return score


def reveal_and_score(table: Table, player: Player) -> int:
    hidden = player.boards[UNKNOWN]
    while hidden:
        cell = lowest_bit(hidden)
        remember(player, cell, player.grid[cell])
        hidden ^= only(cell)
    return known_score(table, player)
