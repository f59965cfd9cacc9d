"""The Game, by Steffen Benndorf. Together, lay all of 2 to 99 on two rising piles and two falling ones."""

from simulator import kit
from simulator.kit import ALL, NOBODY, OWNER, Count, Deck, Hand, Move, Pile, View, option

cards = Deck(range(2, 100))
HAND_SIZES = {1: 8, 2: 7, 3: 6, 4: 6, 5: 6}
RISING, STEP_BACK = 2, -10  # the first two piles rise, and a card may go back by exactly 10


class Rules(kit.Options):
    least: int = option(2, 1, 3, "Cards to lay in a turn, while any are left to draw", says="{} cards a turn")


class Table(kit.State):
    deck = Pile(seen_by=NOBODY, starts_with=cards)
    piles = Pile(seen_by=ALL, places=4)
    hand = Hand(seen_by=OWNER, per_seat=True)
    laid = Count()  # in this turn


game = kit.Game("The Game", Table, Rules, players=(1, 5), together=True, seconds_per_turn=20)


def jump(piles, card: int, pile: int) -> int:
    return card - (piles[pile].top or 1) if pile < RISING else (piles[pile].top or 100) - card


@game.after_deal
def fill_hand(table, state: Table, seat: int) -> None:
    missing = HAND_SIZES[table.players] - len(state.hand[seat])
    state.deck.deal(min(missing, len(state.deck)), to=state.hand[seat])


@game.before_turn
def lose_if_stuck(table) -> None:
    if table.legal_move_count == 0:
        table.lose()


@game.move
def lay(table, state: Table, card: Table.hand.Card, pile: Table.piles.Place) -> None:
    """Lay {card} on pile {pile}."""
    state.hand[table.me].move(card, to=state.piles[pile])
    state.laid += 1
    if not state.deck and not any(state.hand):
        table.win(table.me)
    elif not state.deck and not state.hand[table.me]:
        state.laid = 0
        table.knock_out(table.me)
    else:
        lose_if_stuck(table)


@lay.when
def fits(state: Table, card: int, pile: int) -> bool:
    """A card goes the way of its pile, or back by exactly 10."""
    return jump(state.piles, card, pile) > 0 or jump(state.piles, card, pile) == STEP_BACK


@game.move
def done(table, state: Table) -> None:
    fill_hand(table, state, table.me)
    state.laid = 0
    table.end_turn()


@done.when
def has_laid_enough(state: Table, options: Rules) -> bool:
    """You must lay more cards first."""
    return state.laid >= (options.least if state.deck else 1)


@game.measure
def cards_left(state: Table) -> int:
    """Cards left"""
    return len(state.deck) + sum(len(hand) for hand in state.hand)


@game.standing
def progress(state: Table, seat: int) -> int:
    """Random play never wins, so a learner needs this to climb."""
    return 98 - cards_left(state)


@game.strategy
def sensible(view: View) -> Move:
    """Makes the smallest jump, and goes on while a jump of 3 or less is to be had."""
    moves = (view.legal_move(number) for number in range(view.legal_move_count))
    return min(moves, key=lambda move: jump(view.piles, move.card, move.target) if move.card else 3)
