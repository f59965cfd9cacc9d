"""No Thanks!, by Thorsten Gimmler. Take the open card with its chips, or pay a chip to pass it on."""

from simulator.kit import ALL, NOBODY, Count, Deck, Game, Hand, Move, Options, Pile, State, View, option

cards = Deck(range(3, 36))


class Rules(Options):
    chips: int = option(11, 1, 30, "Chips for each player", says="{} chips")
    removed: int = option(9, 0, 20, "Cards removed unseen", says="{} cards removed")


class Table(State):
    deck = Pile(seen_by=NOBODY, starts_with=cards)
    box = Pile(seen_by=NOBODY)
    open_card = Pile(seen_by=ALL)
    pot = Count()
    taken = Hand(seen_by=ALL, per_seat=True)
    chips = Count(per_seat=True)  # kept in the fist, but anyone can count them


game = Game("No Thanks", Table, Rules, players=(3, 5), seconds_per_turn=5, seconds_per_round=60)


@game.measure
def points(state: Table, seat: int) -> int:
    """Points at the end"""
    taken = state.taken[seat]
    return sum(card for card in taken if card - 1 not in taken) - state.chips[seat]


@game.standing
def lead(state: Table, seat: int) -> int:
    return -points(state, seat)


@game.after_deal
def set_up(table, state: Table, options: Rules) -> None:
    state.deck.deal(options.removed, to=state.box)
    state.deck.move_top(to=state.open_card)
    for seat in range(table.players):
        state.chips[seat] = options.chips


@game.move
def take(table, state: Table) -> None:
    state.open_card.move_top(to=state.taken[table.me])
    state.chips[table.me] += state.pot
    state.pot = 0
    if state.deck:
        state.deck.move_top(to=state.open_card)
        table.set_next(table.me)
        table.end_turn()
        return
    lowest = min(points(state, seat) for seat in range(table.players))
    for seat in range(table.players):
        if points(state, seat) == lowest:
            table.win(seat)


@game.move
def no_thanks(table, state: Table) -> None:
    state.chips[table.me] -= 1
    state.pot += 1
    table.end_turn()


@no_thanks.when
def has_a_chip(table, state: Table) -> bool:
    """Passing costs a chip."""
    return state.chips[table.me] > 0


@game.strategy
def sensible(view: View) -> Move:
    """Takes a card when it costs little more than its chips are worth, which is more when they run short."""
    card, mine, chips = view.open_card.top, view.taken[view.me], view.chips[view.me]
    cost = card * (card - 1 not in mine) - (card + 1) * (card + 1 in mine)
    is_cheap = cost - (1 + 3 / (1 + chips)) * view.pot <= 10 - chips / 2
    return take() if is_cheap or not chips else no_thanks()
