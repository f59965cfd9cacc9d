"""Six-card Golf, over nine deals.

Each player has two rows of three cards, face down, and turns two of them up. In a turn you take the top
discard or draw a card, and lay it face up in place of one of yours, which is discarded. A drawn card may be
thrown away instead. The deal ends when someone's cards are all face up. An ace scores 1, a two -2, a king 0,
a jack or queen 10, and two equal cards in a column 0. The lowest total wins.
"""

from collections.abc import Iterator

from simulator import kit
from simulator.kit import Card, Layout, Move, Random, Tabletop, View, Zone, ints, option, param

NO_CARD, KING = 0, 13
FACES = ("", "A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
POINTS = (0, 1, -2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 0)
COLUMNS, CELLS, SEATS, MOST_CARDS = 3, 6, 6, 104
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
    grid = ints(SEATS, CELLS)  # cells 0 to 2 are the lower row
    face_up = ints(SEATS, CELLS)
    totals = ints(SEATS)
    draw_pile = ints(MOST_CARDS)  # in both piles, the top card is the last
    draw_size: int
    discards = ints(MOST_CARDS)
    discard_size: int
    held: int


game = kit.Game("Golf", Golf, Rules, Handicaps, players=(2, SEATS), seconds_per_turn=8, seconds_per_round=45)


def partner_of(cell: int) -> int:
    """The other cell of its column."""
    return (cell + COLUMNS) % CELLS


def next_card(state: Golf) -> int:
    state.draw_size -= 1
    return state.draw_pile[state.draw_size]


def discard(state: Golf, card: int) -> None:
    state.discards[state.discard_size] = card
    state.discard_size += 1


def put_back(state: Golf, card: int) -> None:
    state.draw_pile[state.draw_size] = card
    state.draw_size += 1


def cards_up(state: Golf, seat: int) -> int:
    return sum(state.face_up[seat, cell] for cell in range(CELLS))


def score_of(state: Golf, options: Rules, seat: int) -> int:
    score = 0
    for column in range(COLUMNS):
        lower, upper = state.grid[seat, column], state.grid[seat, partner_of(column)]
        if lower != upper or not options.pairs_cancel:
            score += POINTS[lower] + POINTS[upper]
    return score


@game.after_deal
def deal(table: Tabletop, state: Golf, rng: Random) -> None:
    copies = 4 if table.players <= 4 else 8  # one deck or two
    state.draw_size, state.discard_size, state.held = 0, 0, NO_CARD
    for number in range(KING * copies):
        put_back(state, 1 + number // copies)
    rng.shuffle(state.draw_pile[: state.draw_size])
    for seat in range(table.players):
        for cell in range(CELLS):
            state.grid[seat, cell], state.face_up[seat, cell] = next_card(state), False
    discard(state, next_card(state))


@game.after_deal
def give_strokes(table: Tabletop, state: Golf, seat: int, traits: Handicaps) -> None:
    if table.round == 0:
        state.totals[seat] = traits.strokes


def lay(table: Tabletop, state: Golf, cell: int, card: int) -> None:
    table.say(f"{FACES[card]} replaces {FACES[state.grid[table.me, cell]]}.")
    discard(state, state.grid[table.me, cell])
    state.grid[table.me, cell], state.face_up[table.me, cell] = card, True
    table.end_turn()


@game.move
def turn_up(table: Tabletop, state: Golf, cell: int) -> None:
    state.face_up[table.me, cell] = True
    if cards_up(state, table.me) == FACE_UP_AT_FIRST:
        table.end_turn()


@game.move
def take(table: Tabletop, state: Golf, cell: int) -> None:
    state.discard_size -= 1
    lay(table, state, cell, state.discards[state.discard_size])


@game.move
def draw(table: Tabletop, state: Golf, rng: Random) -> None:
    if state.draw_size == 0:  # all the discards but the top one are shuffled
        for card in state.discards[: state.discard_size - 1]:
            put_back(state, card)
        state.discards[0], state.discard_size = state.discards[state.discard_size - 1], 1
        rng.shuffle(state.draw_pile[: state.draw_size])
    state.held = next_card(state)
    table.say(f"It is {FACES[state.held]}.")


@game.move
def place(table: Tabletop, state: Golf, cell: int) -> None:
    lay(table, state, cell, state.held)
    state.held = NO_CARD


@game.move
def throw(table: Tabletop, state: Golf) -> None:
    discard(state, state.held)
    state.held = NO_CARD
    table.end_turn()


@game.offer
def moves(table: Tabletop, state: Golf) -> None:
    if cards_up(state, table.me) < FACE_UP_AT_FIRST:
        for cell in range(CELLS):
            if not state.face_up[table.me, cell]:
                table.offer(turn_up(cell))
        return
    for cell in range(CELLS):
        table.offer(place(cell) if state.held else take(cell))
    table.offer(throw() if state.held else draw())


@game.after_turn
def end_of_deal(table: Tabletop, state: Golf) -> None:
    if cards_up(state, table.me) == CELLS or table.turn == STALEMATE * table.players:
        table.end_round()


@game.after_round
def add_up(table: Tabletop, state: Golf, options: Rules) -> None:
    for seat in range(table.players):
        state.totals[seat] += score_of(state, options, seat)
        table.say(f"Seat {seat} scores {score_of(state, options, seat)}, and has {state.totals[seat]}.")
    lowest = state.totals[: table.players].min()
    for seat in range(table.players):
        if table.round + 1 == options.deals and state.totals[seat] == lowest:
            table.win(seat)


@game.standing
def lead(state: Golf, seat: int) -> int:
    return -state.totals[seat]


@game.measure
def total(state: Golf, seat: int) -> int:
    """Points at the end"""
    return state.totals[seat]


@game.resample
def deal_again(table: Tabletop, state: Golf, seat: int, rng: Random) -> None:
    """Gathers all that `seat` cannot see into the draw pile, and deals it back."""
    hides_held = state.held != NO_CARD and seat != table.me
    cells = [(other, cell) for other in range(table.players) for cell in range(CELLS)]
    hidden = [(other, cell) for other, cell in cells if not state.face_up[other, cell]]
    for other, cell in hidden:
        put_back(state, state.grid[other, cell])
    if hides_held:
        put_back(state, state.held)
    rng.shuffle(state.draw_pile[: state.draw_size])
    for other, cell in hidden:
        state.grid[other, cell] = next_card(state)
    if hides_held:
        state.held = next_card(state)


@game.scene
def scene(table: Tabletop, state: Golf, seat: int) -> Iterator[Zone | str]:
    draw_pile, discards = state.draw_pile[: state.draw_size], state.discards[: state.discard_size]
    yield Zone("draw pile", Layout.STACK, [[Card(FACES[card], False) for card in draw_pile]])
    yield Zone("discards", Layout.STACK, [[Card(FACES[card], True) for card in discards]])
    for owner, total in enumerate(state.totals[: table.players]):
        cards = [Card(FACES[state.grid[owner, cell]], state.face_up[owner, cell]) for cell in range(CELLS)]
        yield Zone("grid", Layout.GRID, [cards[:COLUMNS], cards[COLUMNS:]], owner, f"total {total}")
    if state.held:
        yield Zone("drawn card", Layout.HAND, [[Card(FACES[state.held], seat == table.me)]], table.me)


@game.view
def card_at(state: Golf, seat: int, cell: int) -> int:
    """NO_CARD if it is face down."""
    return state.grid[seat, cell] * state.face_up[seat, cell]


@game.view
def top_discard(state: Golf) -> int:
    return state.discards[state.discard_size - 1]


@game.view
def drawn_card(state: Golf) -> int:
    return state.held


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
