"""Skip-Bo by its usual rules, written with the kit. The built-in game is quicker, and has many options."""

from simulator import kit
from simulator.kit import ALL, NO_CARD, NOBODY, OWNER, Count, Deck, Hand, Move, Pile, View, option

cards = Deck(range(1, 13), copies=12, Wild=18)
WILD, TOP_RANK, HAND, PILES = cards.Wild, 12, 5, 4


class Rules(kit.Options):
    stock: int = option(30, 1, 30, "Cards in each stock", says="a stock of {}")


class Table(kit.State):
    draw_pile = Pile(seen_by=NOBODY, starts_with=cards)
    finished = Pile(seen_by=ALL)
    build = Pile(seen_by=ALL, places=PILES)
    stock = Pile(seen_by=NOBODY, top_seen_by=ALL, per_seat=True)
    discards = Pile(seen_by=ALL, per_seat=True, places=PILES)
    hand = Hand(seen_by=OWNER, per_seat=True)
    passes = Count()  # in a row, with no card played
    refills = Count()  # since the last discard


game = kit.Game("Skip-Bo kit", Table, Rules, players=(2, 4), seconds_per_turn=15, seconds_per_round=60)


@game.after_deal
def deal(state: Table, options: Rules, seat: int) -> None:
    state.draw_pile.deal(options.stock, to=state.stock[seat])


@game.before_turn
def fill_hand(table, state: Table) -> None:
    hand = state.hand[table.me]
    if len(hand) + len(state.draw_pile) < HAND:
        state.draw_pile.move_all(to=hand)
        state.finished.move_all(to=state.draw_pile)
        state.draw_pile.shuffle()
    state.draw_pile.deal(min(HAND - len(hand), len(state.draw_pile)), to=hand)


def fits(state: Table, card: int, pile: int) -> bool:
    return card == WILD or card == len(state.build[pile]) + 1


def built(state: Table, pile: int) -> None:
    state.passes = 0
    if len(state.build[pile]) == TOP_RANK:
        state.build[pile].move_all(to=state.finished)


@game.move
def play_hand(table, state: Table, card: Table.hand.Card, pile: Table.build.Place) -> None:
    """Play {card} from the hand on build pile {pile}."""
    state.hand[table.me].move(card, to=state.build[pile])
    built(state, pile)
    if not state.hand[table.me]:
        fill_hand(table, state)
        state.refills += 1
        if state.refills > 100:  # only wilds are left to draw, and they go round for ever
            table.win(NOBODY)


@play_hand.when
def hand_card_fits(state: Table, card: int, pile: int) -> bool:
    """A build pile takes the next rank, or a wild."""
    return fits(state, card, pile)


@game.move
def discard(table, state: Table, card: Table.hand.Card, pile: Table.discards.Place) -> None:
    """Discard {card} on discard pile {pile}."""
    state.hand[table.me].move(card, to=state.discards[table.me, pile])
    state.passes = state.refills = 0
    table.end_turn()


@game.move
def play_stock(table, state: Table, pile: Table.build.Place) -> None:
    """Play the stock card on build pile {pile}."""
    state.stock[table.me].move_top(to=state.build[pile])
    built(state, pile)
    if not state.stock[table.me]:
        table.win(table.me)


@play_stock.when
def stock_card_fits(table, state: Table, pile: int) -> bool:
    """A build pile takes the next rank, or a wild."""
    return fits(state, state.stock[table.me].top, pile)


@game.move
def play_discard(table, state: Table, source: Table.discards.Place, pile: Table.build.Place) -> None:
    """Play from discard pile {source} on build pile {pile}."""
    state.discards[table.me, source].move_top(to=state.build[pile])
    built(state, pile)


@play_discard.when
def discard_fits(table, state: Table, source: int, pile: int) -> bool:
    """A build pile takes the next rank, or a wild."""
    return fits(state, state.discards[table.me, source].top, pile)


@game.move
def pass_turn(table, state: Table) -> None:
    state.passes += 1
    if state.passes > table.players:
        table.win(NOBODY)
    table.end_turn()


@pass_turn.when
def has_no_card(table, state: Table) -> bool:
    """A turn ends with a discard, if you have a card."""
    return not state.hand[table.me]


def pile_needing(view: View, card: int) -> int:
    found = 0
    for pile in range(PILES - 1, -1, -1):
        found = pile if len(view.build[pile]) + 1 == card else found
    return found


def pile_showing(view: View, card: int, otherwise: int) -> int:
    found = otherwise
    for pile in range(PILES - 1, -1, -1):
        found = pile if view.discards[view.me, pile].top == card else found
    return found


def lowest(cards: int) -> int:
    """Of a set, which has a bit for each card."""
    return (cards & -cards).bit_length() - 1


@game.strategy
def greedy(view: View) -> Move:
    """As the built-in game's: plays what fits, the stock card first, and discards its highest card."""
    hand, discards, aim = view.hand[view.me], view.discards[view.me], view.stock[view.me].top
    needed, shown = 0, 0
    for pile in range(PILES):
        needed |= 1 << len(view.build[pile]) + 1
    if aim == WILD or needed >> aim & 1:
        return play_stock(pile_needing(view, needed.bit_length() - 1 if aim == WILD else aim))
    if held := hand.bits & needed:
        return play_hand(lowest(held), pile_needing(view, lowest(held)))
    for pile in range(PILES):
        shown |= 1 << discards[pile].top
    if shown & needed:
        card = lowest(shown & needed)
        return play_discard(pile_showing(view, card, 0), pile_needing(view, card))
    if WILD in hand:
        return play_hand(WILD, pile_needing(view, (needed & (1 << aim) - 1 or needed).bit_length() - 1))
    if not hand:
        return pass_turn()
    card = hand.highest
    under = card if shown >> card & 1 else NO_CARD if shown & 1 else card + 1
    return discard(card, pile_showing(view, under, min(range(PILES), key=lambda pile: len(discards[pile]))))
