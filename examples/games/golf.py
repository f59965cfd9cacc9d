"""Six-card Golf, over nine deals.

Each player has two rows of three cards, face down, and turns two of them up. In a turn you take the top
discard or draw a card, and lay it face up in place of one of yours, which is discarded. A drawn card may be
thrown away instead. The deal ends when someone's cards are all face up. An ace scores 1, a two -2, a king 0,
a jack or queen 10, and two equal cards in a column 0. The lowest total wins.
"""

from simulator import kit
from simulator.kit import (
    ALL,
    NO_CARD,
    NOBODY,
    OWNER,
    Count,
    Deck,
    Grid,
    Hand,
    Move,
    Pile,
    View,
    option,
    param,
)

cards = Deck("A 2 3 4 5 6 7 8 9 10 J Q K", copies=8)
POINTS = (0, 1, -2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 0)
COLUMNS, CELLS = 3, 6
FACE_UP_AT_FIRST = 2
STALEMATE = 60  # turns for each player, after which a deal is scored as it lies


class Rules(kit.Options):
    deals: int = option(9, 1, 18, "Deals in a game", says="{} deal(s)")
    pairs_cancel: bool = option(
        True, "Two equal cards in a column score 0", says=("pairs that cancel", "pairs that count")
    )


class Handicaps(kit.Traits):
    strokes: int = option(0, 0, 100, "Points at the start", says="{} starting point(s)")


class Golf(kit.State):
    draw_pile = Pile(seen_by=NOBODY, starts_with=cards)
    discards = Pile(seen_by=ALL)
    grid = Grid(2, COLUMNS, seen_by=NOBODY, per_seat=True)
    drawn = Hand(seen_by=OWNER, per_seat=True)
    total = Count(per_seat=True)


game = kit.Game("Golf", Golf, Rules, Handicaps, players=(2, 6), seconds_per_turn=8, seconds_per_round=45)


@game.copies
def one_deck_or_two(table) -> int:
    return 4 if table.players <= 4 else 8


@game.after_deal
def deal(table, state: Golf, seat: int, traits: Handicaps) -> None:
    for cell in state.grid[seat]:
        state.draw_pile.move_top(to=cell)
    if seat == 0:
        state.draw_pile.move_top(to=state.discards)
    if table.round == 0:
        state.total[seat] = traits.strokes


def cards_up(table, state: Golf) -> int:
    return sum(cell.is_open for cell in state.grid[table.me])


@game.move
def turn_up(table, state: Golf, cell: Golf.grid.Place) -> None:
    state.grid[table.me, cell].show()
    if cards_up(table, state) == FACE_UP_AT_FIRST:
        table.end_turn()


@game.move
def take(table, state: Golf, cell: Golf.grid.Place) -> None:
    state.discards.move_top(to=state.drawn[table.me])
    lay(table, state, cell)


@game.move
def draw(table, state: Golf) -> None:
    if not state.draw_pile:
        state.discards.move_all(to=state.draw_pile)
        state.draw_pile.move_top(to=state.discards)
        state.draw_pile.shuffle()
    state.draw_pile.move_top(to=state.drawn[table.me])


def lay(table, state: Golf, cell: int) -> None:
    place = state.grid[table.me, cell]
    place.move_top(to=state.discards)
    state.drawn[table.me].show()
    state.drawn[table.me].move_all(to=place)
    table.end_turn()


@game.move
def place(table, state: Golf, cell: Golf.grid.Place) -> None:
    lay(table, state, cell)


@game.move
def throw(table, state: Golf) -> None:
    state.drawn[table.me].move_all(to=state.discards)
    table.end_turn()


@turn_up.when
def is_starting(table, state: Golf, cell: int) -> bool:
    """Two cards are turned up, before your first turn."""
    return cards_up(table, state) < FACE_UP_AT_FIRST and not state.grid[table.me, cell].is_open


@take.when
@draw.when
def has_no_card(table, state: Golf) -> bool:
    """Turn two cards up first. You may then take or draw one card a turn."""
    return cards_up(table, state) >= FACE_UP_AT_FIRST and not state.drawn[table.me]


@place.when
@throw.when
def has_drawn(table, state: Golf) -> bool:
    """Draw a card first."""
    return bool(state.drawn[table.me])


@game.after_turn
def end_of_deal(table, state: Golf) -> None:
    if cards_up(table, state) == CELLS or table.turn == STALEMATE * table.players:
        table.end_round()


def partner_of(cell: int) -> int:
    """The other cell of its column."""
    return (cell + COLUMNS) % CELLS


@game.after_round
def add_up(table, state: Golf, options: Rules) -> None:
    for seat, grid in enumerate(state.grid):
        for cell in range(CELLS):
            grid[cell].show()
            if grid[cell].top != grid[partner_of(cell)].top or not options.pairs_cancel:
                state.total[seat] += POINTS[grid[cell].top]
    for seat in range(table.players):
        if table.round + 1 == options.deals and state.total[seat] == min(state.total):
            table.win(seat)


@game.standing
def lead(state: Golf, seat: int) -> int:
    return -state.total[seat]


@game.measure
def total(state: Golf, seat: int) -> int:
    """Points at the end"""
    return state.total[seat]


@game.view
def card_at(view: View, seat: int, cell: Golf.grid.Place) -> int:
    return view.grid[seat, cell].top


@game.view
def top_discard(view: View) -> int:
    return view.discards.top


@game.view
def drawn_card(view: View) -> int:
    return view.drawn[view.me].highest


class Taste(kit.Params):
    unknown: float = param(5.0, 0, 10, "What a face-down card is taken to score")
    take_at: float = param(2.5, 0, 10, "The least saving for which it takes the discard")
    lead_to_finish: float = param(0.0, -20, 20, "How far ahead it must be to end the deal")


def column_score(view: View, params: Taste, card: int, other: int) -> float:
    if card == other and card != NO_CARD and view.rules.pairs_cancel:
        return 0.0
    return (POINTS[card] if card else params.unknown) + (POINTS[other] if other else params.unknown)


def estimate(view: View, params: Taste, seat: int) -> float:
    score = 0.0
    for cell in range(COLUMNS):
        score += column_score(view, params, view.card_at(seat, cell), view.card_at(seat, partner_of(cell)))
    return score


def best_cell(view: View, params: Taste, card: int) -> tuple[int, float]:
    """Where a card saves most, and how much. It turns its last card up only when it is ahead."""
    me, best, most = view.me, 0, -100.0
    face_down = sum(view.card_at(me, cell) == NO_CARD for cell in range(CELLS))
    for cell in range(CELLS):
        old, other = view.card_at(me, cell), view.card_at(me, partner_of(cell))
        saving = column_score(view, params, old, other) - column_score(view, params, card, other)
        if old == NO_CARD and face_down == 1:
            rival = min(estimate(view, params, seat) for seat in range(view.players) if seat != me)
            is_ahead = rival - (estimate(view, params, me) - saving) >= params.lead_to_finish
            saving = saving + 10 if is_ahead else -100.0
        if saving > most:
            best, most = cell, saving
    return best, most


@game.strategy
def thrifty(view: View, params: Taste) -> Move:
    """Lays a card where it saves most, and ends the deal when it seems to be ahead."""
    for cell in range(FACE_UP_AT_FIRST):
        if view.is_legal(turn_up(cell)):
            return turn_up(cell)
    cell, saving = best_cell(view, params, view.drawn_card or view.top_discard)
    if view.drawn_card:
        return place(cell) if saving > 0 else throw()
    return take(cell) if saving >= params.take_at else draw()
