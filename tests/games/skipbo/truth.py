"""What each accessor of the view should say, worked out from the referee's cards."""

from simulator import skipbo as api

from .referee import WILD


def code(card):
    return api.WILD if card == WILD else card


def _name(card):
    return WILD if card == api.WILD else card


def _leftmost(piles):
    return min(piles, default=api.NO_PILE)


def arguments(view):
    """The values to try for a parameter of each name."""
    return {
        "seat": range(view.players),
        "card": range(api.NO_CARD, api.WILD + 1),
        "rank": range(1, api.WILD),
        "pile": range(view.build_piles),
        "discard pile": range(view.discard_piles),
        "depth": (0, 1, 2, 7),
    }


def candidates(view):
    """Moves of every kind, with fields in range and just outside it."""
    builds, discards = range(-1, view.build_piles + 1), range(-1, view.discard_piles + 1)
    cards = range(-1, api.WILD + 2)
    return [
        *(api.play_hand(card, pile) for card in cards for pile in builds),
        *(api.play_stock(pile, partner) for pile in builds for partner in (False, True)),
        *(
            api.play_discard(at, pile, partner)
            for at in discards
            for pile in builds
            for partner in (False, True)
        ),
        *(api.discard(card, pile) for card in cards for pile in discards),
        api.pass_turn(),
        api.Move(0, 0, 0, 0),
    ]


def plain(reading, expected):
    """A reading in the form that the truth has."""
    if isinstance(expected, set):
        return {card for card in range(1, api.WILD + 1) if api.has(reading, card)}
    return reading


class Truth:
    def __init__(self, game):
        self.game = game

    def api_move(self, move):
        match move:
            case ("hand", card, pile):
                return api.play_hand(code(card), pile)
            case ("stock", owner, pile):
                return api.play_stock(pile, owner != self.me())
            case ("discards", owner, source, pile):
                return api.play_discard(source, pile, owner != self.me())
            case ("discard", card, pile):
                return api.discard(code(card), pile)
        return api.pass_turn()

    def players(self):
        return len(self.game.seats)

    def me(self):
        return self.game.seat

    def next_player(self):
        return (self.me() + 1) % self.players()

    def partner(self):
        return [*self.game.side(self.me()), api.NOBODY][1]

    def turn(self):
        return self.game.turn

    def round(self):
        return self.game.round

    def moves_made(self):
        return self.game.moves_made

    def score(self, seat):
        return self.game.totals[seat]

    def rules(self):
        rules = dict(self.game.rules)
        rules["recycle_at_once"] = rules.pop("recycle") == "at_once"
        rules["smallest_stock_wins"] = rules.pop("stall_winner") == "smallest_stock"
        return rules

    def build_piles(self):
        return len(self.game.build)

    def discard_piles(self):
        return len(self.game.discards[0])

    def hand(self):
        return {code(card) for card in self.game.hands[self.me()]}

    def in_hand(self, card):
        return self.game.hands[self.me()].count(_name(card))

    def hand_size(self, seat):
        return len(self.game.hands[seat])

    def discardable(self):
        return {code(card) for card in self.game.discardable()}

    def must_play_one(self):
        return self.game.must_play_one()

    def stock_top(self, seat):
        return code([*self.game.stocks[seat], api.NO_CARD][0])

    def stock_size(self, seat):
        return len(self.game.stocks[seat])

    def stock_played(self, seat):
        return 0

    def steps_to_stock(self, seat):
        card = self.stock_top(seat)
        if card == api.NO_CARD or self.pile_for(card) != api.NO_PILE:
            return 0
        if card == api.WILD:
            return 1
        return min((card - need) % self.game.rules["top_rank"] for need in self.needed())

    def discard_tops(self, seat):
        return {code(pile[-1]) for pile in self.game.discards[seat] if pile}

    def discard_top(self, seat, pile):
        return self.discard_card(seat, pile, 0)

    def discard_size(self, seat, pile):
        return len(self.game.discards[seat][pile])

    def discard_card(self, seat, pile, depth):
        cards = self.game.discards[seat][pile]
        return code(cards[-1 - depth]) if depth < len(cards) else api.NO_CARD

    def discard_pile_showing(self, seat, card):
        return _leftmost(pile for pile in range(self.discard_piles()) if self.discard_top(seat, pile) == card)

    def needed(self):
        return {self.needs(pile) for pile in range(self.build_piles())}

    def wild_ranks(self):
        return {self.needs(pile) for pile in self.game.piles_taking(WILD)}

    def needs(self, pile):
        return self.game.needs(pile)

    def fits(self, card, pile):
        return pile in self.game.piles_taking(_name(card))

    def pile_for(self, card):
        return _leftmost(self.game.piles_taking(_name(card)))

    def pile_for_wild(self, rank):
        return _leftmost(pile for pile in self.game.piles_taking(WILD) if self.needs(pile) == rank)

    def draw_pile_size(self):
        return len(self.game.draw_pile)

    def set_aside_size(self):
        return len(self.game.aside)

    def unseen(self, card):
        game = self.game
        hands = [game.hands[seat] for seat in game.seats if seat != self.me()]
        return sum(
            pile.count(_name(card)) for pile in (game.draw_pile, *hands, *(s[1:] for s in game.stocks))
        )
