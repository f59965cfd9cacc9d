"""Love Letter, by Seiji Kanai, with 16 cards. The last player in, or the highest card, wins a round."""

from simulator.kit import ALL, NOBODY, OWNER, Card, Count, Deck, Game, Hand, Move, Pile, Seat, State, View

cards = Deck(Guard=5, Priest=2, Baron=2, Handmaid=2, Prince=2, King=1, Countess=1, Princess=1)
TOKENS_TO_WIN = {2: 7, 3: 5, 4: 4}


class Court(State):
    deck = Pile(seen_by=NOBODY, starts_with=cards)
    set_aside = Pile(seen_by=NOBODY)
    removed = Hand(seen_by=ALL)
    played = Pile(seen_by=ALL, per_seat=True)
    hand = Hand(seen_by=OWNER, per_seat=True)
    tokens = Count(per_seat=True)
    safe = Count(per_seat=True)
    starter = Count()


game = Game("Love Letter", Court, players=(2, 4), seconds_per_turn=12, seconds_per_round=30)


@game.after_deal
def deal(table, state: Court) -> None:
    state.deck.move_top(to=state.set_aside)
    state.deck.deal(3 if table.players == 2 else 0, to=state.removed)
    for seat in range(table.players):
        state.deck.move_top(to=state.hand[seat])
        state.safe[seat] = False
    table.set_next(state.starter)


@game.before_turn
def draw(table, state: Court) -> None:
    state.safe[table.me] = False
    state.deck.move_top(to=state.hand[table.me])


def put_out(table, state: Court, seat: int) -> None:
    state.hand[seat].move_all(to=state.played[seat])
    table.knock_out(seat)


@game.move
def guard(table, state: Court, rival: Seat, guess: Card) -> None:
    """Play the Guard on {rival}, and name the {guess}."""
    state.hand[table.me].move(cards.Guard, to=state.played[table.me])
    if guess in state.hand[rival]:
        put_out(table, state, rival)
    else:
        state.hand[rival].show_lack(guess)
    table.end_turn()


@game.move
def aim(table, state: Court, card: Court.hand.Card, target: Seat) -> None:
    """Play the {card} on {target}."""
    mine, theirs = state.hand[table.me], state.hand[target]
    mine.move(card, to=state.played[table.me])
    if card == cards.King:
        mine.swap(theirs)
    elif card == cards.Prince and cards.Princess in theirs:
        put_out(table, state, target)
    elif card == cards.Prince:
        theirs.move_all(to=state.played[target])
        (state.deck if state.deck else state.set_aside).move_top(to=theirs)
    else:
        theirs.show(table.me)
    if card == cards.Baron:
        mine.show(target)
        if mine.highest != theirs.highest:
            put_out(table, state, table.me if mine.highest < theirs.highest else target)
    table.end_turn()


@game.move
def play(table, state: Court, card: Court.hand.Card) -> None:
    """Play the {card}."""
    state.hand[table.me].move(card, to=state.played[table.me])
    state.safe[table.me] = card == cards.Handmaid
    if card == cards.Princess:
        put_out(table, state, table.me)
    table.end_turn()


def is_open(table, state: Court, seat: int) -> bool:
    return seat != table.me and not table.is_out(seat) and not state.safe[seat]


@guard.when
def may_guess(table, state: Court, rival: int, guess: int) -> bool:
    """A Guard names another card, in the hand of a rival who is not safe."""
    return cards.Guard in state.hand[table.me] and guess != cards.Guard and is_open(table, state, rival)


@aim.when
def has_a_target(table, state: Court, card: int, target: int) -> bool:
    """A Priest, Baron, Prince or King is played on a rival who is not safe, and a Prince also on yourself."""
    is_aimed = card in (cards.Priest, cards.Baron, cards.Prince, cards.King)
    return is_aimed and (is_open(table, state, target) or (card == cards.Prince and target == table.me))


@play.when
def needs_no_target(table, state: Court, card: int) -> bool:
    """A card that is played on someone must be, if it can be."""
    has_rival = any(is_open(table, state, seat) for seat in range(table.players))
    return card in (cards.Handmaid, cards.Countess, cards.Princess) or not (has_rival or card == cards.Prince)


@aim.when
@play.when
def is_not_caught(table, state: Court, card: int) -> bool:
    """With the King or a Prince, the Countess must be played."""
    return not (card in (cards.Prince, cards.King) and cards.Countess in state.hand[table.me])


@game.after_turn
def end_of_round(table, state: Court) -> None:
    if table.players_in == 1 or not state.deck:
        table.end_round()


def strength(state: Court, seat: int) -> int:
    """The cards that they have played break a tie."""
    return 100 * state.hand[seat].highest + sum(state.played[seat]) if state.hand[seat] else 0


@game.after_round
def give_token(table, state: Court, seat: int) -> None:
    if table.players_in > 1:
        state.hand[seat].show()
    if strength(state, seat) == max(strength(state, other) for other in range(table.players)):
        state.tokens[seat] += 1
        state.starter = seat
        if state.tokens[seat] == TOKENS_TO_WIN[table.players]:
            table.win(seat)


@game.standing
def lead(state: Court, seat: int) -> int:
    return state.tokens[seat]


COPIES = [0, *(face.copies for face in cards.faces.values())]


def worth(view: View, move: Move) -> float:
    card, target = cards.Guard if move.kind == guard.kind else move.card, move.target
    keep = sum(view.hand[view.me]) - card
    seen = 0 if move.kind == play.kind or target == view.me else view.hand[target].highest
    value = keep - 50.0 * (card == cards.Princess) + 3 * (card == cards.Handmaid)
    if move.kind == guard.kind:
        guess = move.card
        shown = view.removed.count(guess) + sum(pile.count(guess) for pile in view.played) + (keep == guess)
        value += 20 * (seen == guess) if seen else 0.4 * (COPIES[guess] - shown) + 0.01 * guess
    elif move.kind == aim.kind and card == cards.Baron:
        value += 15 * (keep > seen) - 15 * (keep < seen) if seen else 2 * (keep - 4)
    elif card == cards.Prince:
        value += -5 - 40 * (keep == cards.Princess) if target == view.me else 20 * (seen == cards.Princess)
    return value - 0.001 * (move.kind != play.kind) * ((target - view.me - 1) % view.players)


@game.strategy
def sensible(view: View) -> Move:
    """Keeps the high card, names what it has seen or the commonest left, and duels only when strong.

    Of rivals who are alike, it picks the next to play.
    """
    moves = (view.legal_move(number) for number in range(view.legal_move_count))
    return max(moves, key=lambda move: worth(view, move))
