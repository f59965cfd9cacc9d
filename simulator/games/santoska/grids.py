"""A grid as its owner knows it, and what it scores. Each change keeps the sums that strategies ask for."""

from ...core.primitives.bits import choose, count_bits, lowest_bit, shift_left, shift_right
from ...core.primitives.hints import out_of_line
from ...core.primitives.structs import clear
from .boards import SANTOS_BONUS, WIDTH, count_on_level, lonely, more_lonely, only, santos_bonus, tips
from .state import EMPTY, GUESS, SANTOS, UNKNOWN, SantoskaState, Seat

_OUT_OF_REACH = 100_000


def blank_grid(player: Seat, cells: int) -> None:
    clear(player.known)
    clear(player.boards)
    clear(player.level_points)
    clear(player.excess)
    player.boards[UNKNOWN] = cells
    player.placed = player.paired = 0


def points_added(state: SantoskaState, player: Seat, card: int, cell: int) -> int:
    """What a card would add to the estimates in a cell that does not hold it, were that cell blank."""
    twins = player.boards[card] & state.neighbours[cell]
    return state.points[card] * more_lonely(twins, ~player.paired)


def worth(player: Seat, cell: int, unknown: int) -> int:
    """How far the estimates would fall if a cell were blank."""
    return player.excess[cell] + choose(player.known[cell] == UNKNOWN, unknown, GUESS)


def estimate(state: SantoskaState, player: Seat, cell: int, unknown: int) -> int:
    card = player.known[cell]
    return choose(player.paired & only(cell) != 0, 0, state.points[card]) + unknown * (card == UNKNOWN)


def gain(state: SantoskaState, player: Seat, card: int, cell: int, unknown: int) -> int:
    """For a cell of the player's level. Most cards have no twin on that level or next to it."""
    board, removed = player.boards[card], worth(player, cell, unknown)
    if count_on_level(board | shift_left(board, WIDTH) | shift_right(board, WIDTH), player.level):
        return choose(player.known[cell] == card, 0, removed - points_added(state, player, card, cell))
    return removed - state.points[card]


def _weigh(state: SantoskaState, player: Seat, card: int) -> None:
    """Works out afresh all that is kept about the cells that hold a card."""
    board, points = player.boards[card], state.points[card]
    cells = board * (card != UNKNOWN)
    while cells:
        cell = lowest_bit(cells)
        twins = board & state.neighbours[cell]
        player.level_points[cell // WIDTH] += points * ((twins == 0) - (player.paired & only(cell) == 0))
        player.paired = choose(twins != 0, player.paired | only(cell), player.paired & ~only(cell))
        player.excess[cell] = points * more_lonely(twins, tips(board)) - GUESS
        cells ^= only(cell)


def _write(player: Seat, cell: int, card: int) -> None:
    player.boards[player.known[cell]] ^= only(cell)
    player.boards[card] |= only(cell)
    player.known[cell] = card


@out_of_line
def _remember_any(state: SantoskaState, player: Seat, cell: int, card: int) -> None:
    old = player.known[cell]
    player.level_points[cell // WIDTH] += state.points[card] - estimate(state, player, cell, 0)
    _write(player, cell, card)
    player.paired, player.excess[cell] = player.paired & ~only(cell), 0
    _weigh(state, player, old)
    _weigh(state, player, card)


def remember(state: SantoskaState, player: Seat, cell: int, card: int) -> None:
    """Sets what the owner takes a cell to hold."""
    board = player.boards[card]
    twins = board & state.neighbours[cell]
    twin = lowest_bit(twins)
    beyond = board & state.neighbours[twin]
    if player.paired & only(cell) | twins & twins - 1 | beyond & beyond - 1 or card == UNKNOWN:
        _remember_any(state, player, cell, card)
        return
    # The usual case: no pair is broken, and the card joins at most one `twin`, with at most one `beyond` it.
    points, old_points = state.points[card], state.points[player.known[cell]]
    alone = choose(twins == 0, points, 0)
    cancelled = choose(beyond == 0, points - alone, 0)
    _write(player, cell, card)
    player.paired |= choose(twins != 0, twins | only(cell), 0)
    player.level_points[cell // WIDTH] += alone - old_points
    player.level_points[twin // WIDTH] -= cancelled
    player.excess[cell] = alone - cancelled - GUESS
    player.excess[twin] -= points + cancelled
    player.excess[lowest_bit(beyond)] += points


def remember_card_or_gap(state: SantoskaState, player: Seat, cell: int, card: int) -> None:
    """An empty cell gets a worth so low that no strategy wants to put a card there."""
    if player.known[cell] == EMPTY:  # which `remember` is spared
        _write(player, cell, UNKNOWN)
        player.excess[cell] = 0
    remember(state, player, cell, UNKNOWN if card == EMPTY else card)
    if card == EMPTY:
        _write(player, cell, EMPTY)
        player.excess[cell] = -_OUT_OF_REACH - GUESS


def remember_bottom_row(state: SantoskaState, player: Seat) -> None:
    """Of a blank grid. It is quicker than `remember` for each card."""
    first, pairs, points, before = player.first_slot, 0, 0, UNKNOWN
    for column in range(state.rules.columns):
        card = player.known[column] = state.lying[first + column]
        player.boards[card] |= 1 << column
        player.excess[column] = state.points[card] - GUESS
        pairs, points, before = pairs | (card == before) << column, points + state.points[card], card
    player.boards[UNKNOWN] &= -1 << state.rules.columns
    player.level_points[0] = points
    while pairs:
        _weigh(state, player, player.known[lowest_bit(pairs)])
        pairs &= pairs - 1


def reveal(state: SantoskaState, player: Seat, cell: int, card: int) -> None:
    """Adds an unknown cell to the score, as a round ends."""
    board = player.boards[card]
    more = more_lonely(board & state.neighbours[cell], lonely(board))
    player.level_points[cell // WIDTH] += state.points[card] * more
    player.boards[card] = board | only(cell)


def known_score(state: SantoskaState, player: Seat) -> int:
    score = santos_bonus(player.boards[SANTOS])
    for level in range(state.rules.levels):
        score += player.level_points[level]
    return score


@out_of_line
def _bonus_between(before: int, after: int) -> int:
    return santos_bonus(after) - santos_bonus(before)


def _bonus_change(state: SantoskaState, santos: int, card: int, cell: int) -> int:
    joining = (card == SANTOS) - (santos & only(cell) != 0)
    joined = joining * count_bits(santos & state.neighbours[cell])
    if -1 <= joined <= 1:  # two neighbours may be of one group already
        return SANTOS_BONUS * joined
    return _bonus_between(santos, santos ^ only(cell))


def score_change(state: SantoskaState, player: Seat, card: int, cell: int) -> int:
    change = points_added(state, player, card, cell) - worth(player, cell, 0)
    return choose(player.known[cell] == card, 0, change) + _bonus_change(
        state, player.boards[SANTOS], card, cell
    )
