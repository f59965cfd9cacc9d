"""Each lays a card face down, and then calls the other's. The first to be right wins."""

from simulator.kit import NOBODY, OWNER, Card, Count, Deck, Game, Hand, Pile, State

cards = Deck("A B C", copies=3)


class Table(State):
    deck = Pile(seen_by=NOBODY, starts_with=cards)
    hand = Hand(seen_by=OWNER, per_seat=True)
    laid = Hand(seen_by=OWNER, per_seat=True)
    misses = Count()
    note: int


game = Game("Call", Table, players=(2, 2))


@game.after_deal
def deal(state, seat):
    state.deck.deal(3, to=state.hand[seat])


@game.move
def lay(table, state, card: Table.hand.Card):
    state.hand[table.me].move(card, to=state.laid[table.me])
    table.end_turn()


@lay.when
def is_early(table):
    return table.turn <= 2


@game.move
def call(table, state, card: Card):
    if card in state.laid[1 - table.me]:
        table.win(table.me)
    state.misses += 1
    table.end_turn()


@call.when
def is_late(table, state, card):
    return table.turn > 2
