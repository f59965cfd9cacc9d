"""6 nimmt!, by Wolfgang Kramer. All choose a card at once. Whoever lays the sixth of a row takes the row."""

from simulator.kit import ALL, NOBODY, OWNER, Count, Deck, Game, Hand, Move, Pile, State, View

cards = Deck(range(1, 105))
ROWS, FULL_ROW, LIMIT = 4, 5, 66


@cards.number
def heads(card: int) -> int:
    return 7 if card == 55 else 5 if card % 11 == 0 else 3 if card % 10 == 0 else 2 if card % 5 == 0 else 1


class Table(State):
    deck = Pile(seen_by=NOBODY, starts_with=cards)
    rows = Pile(seen_by=ALL, places=ROWS)
    taken = Pile(seen_by=ALL, per_seat=True)
    hand = Hand(seen_by=OWNER, per_seat=True)
    chosen = Hand(seen_by=OWNER, per_seat=True)
    total = Count(per_seat=True)


game = Game("6 nimmt", Table, players=(2, 10), seconds_per_turn=3, seconds_per_round=60)


@game.after_deal
def deal(table, state: Table) -> None:
    for hand in state.hand:
        state.deck.deal(10, to=hand)
    for row in state.rows:
        state.deck.move_top(to=row)


def row_for(rows, card: int) -> int:
    """The one that ends nearest below the card, if any ends below it."""
    return max(range(ROWS), key=lambda row: rows[row].top if rows[row].top < card else -1)


def pick_up(state: Table, seat: int, row: int) -> None:
    state.total[seat] += sum(heads(card) for card in state.rows[row])
    state.rows[row].move_all(to=state.taken[seat])


def lay_cards(table, state: Table) -> None:
    """From the lowest up, until one is too low for any row."""
    while any(state.chosen):
        seat = min(range(table.players), key=lambda seat: state.chosen[seat].lowest or 999)
        card = state.chosen[seat].lowest
        row = row_for(state.rows, card)
        if state.rows[row].top > card:
            table.set_next(seat)
            return
        if len(state.rows[row]) == FULL_ROW:
            pick_up(state, seat, row)
        state.chosen[seat].move(card, to=state.rows[row])
    if not state.hand[0]:
        table.end_round()


@game.move
def choose(table, state: Table, card: Table.hand.Card) -> None:
    state.hand[table.me].move(card, to=state.chosen[table.me])
    if all(state.chosen):
        for chosen in state.chosen:
            chosen.show()
        lay_cards(table, state)
    table.end_turn()


@game.move
def take(table, state: Table, row: Table.rows.Place) -> None:
    """Take row {row}."""
    pick_up(state, table.me, row)
    state.chosen[table.me].move_all(to=state.rows[row])
    lay_cards(table, state)
    table.end_turn()


@choose.when
def has_not_chosen(table, state: Table) -> bool:
    """Your card is too low for any row, so you must take one."""
    return not state.chosen[table.me]


@take.when
def is_too_low(table, state: Table) -> bool:
    """A row is taken only for a card that is too low for any."""
    return bool(state.chosen[table.me])


@game.after_round
def judge(table, state: Table, seat: int) -> None:
    if max(state.total) >= LIMIT and state.total[seat] == min(state.total):
        table.win(seat)


@game.standing
def lead(state: Table, seat: int) -> int:
    return -state.total[seat]


def risk(view: View, move: Move) -> float:
    costs = [sum(heads(card) for card in row) for row in view.rows]
    if move.kind == take.kind:
        return costs[move.target]
    place = row_for(view.rows, move.card)
    gap, room = move.card - view.rows[place].top, FULL_ROW - len(view.rows[place])
    if gap < 0:
        return min(costs)
    return costs[place] if room == 0 else costs[place] * min(gap * (view.players - 1) / 100 / room, 1) ** room


@game.strategy
def sensible(view: View) -> Move:
    """Chooses the card that is least likely to cost much, and takes the cheapest row."""
    moves = (view.legal_move(number) for number in range(view.legal_move_count))
    return min(moves, key=lambda move: risk(view, move))
