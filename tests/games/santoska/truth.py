"""What each accessor of the view should say, worked out from the referee's cards."""

from simulator import santoska as api

from . import yardstick
from .referee import score_of, value_of


def arguments(view):
    """The values to try for a parameter of each name."""
    return {
        "seat": range(view.players),
        "card": view.cards(),
        "level": range(view.levels),
        "column": range(view.columns),
        "unknown": (6, 9),
    }


def candidates(view):
    """Moves of every kind, with fields in range and just outside it."""
    placing = [helper(column) for helper in (api.take, api.place) for column in range(-1, view.columns + 1)]
    return [*placing, api.draw(), api.throw(), api.arriba(), api.stop(), api.carry_on(), api.Move(0, 0, 0, 0)]


def plain(reading, expected):
    """A reading in the form that the truth has."""
    return reading


class Truth:
    def __init__(self, game):
        self.game = game
        self.names = dict(enumerate(game.deck, api.SANTOS))
        self.codes = {name: code for code, name in self.names.items()} | {None: api.UNKNOWN}
        self.known = game.known_grid(game.seat)

    def api_move(self, move):
        return getattr(api, move[0])(*move[1:])

    def phase(self):
        return getattr(api, self.game.phase.upper())

    def players(self):
        return len(self.game.seats)

    def players_left(self):
        return len(self.game.playing)

    def is_playing(self, seat):
        return seat in self.game.playing

    def me(self):
        return self.game.seat

    def next_player(self):
        return self.game.after(self.me())

    def round(self):
        return self.game.row["rounds"]

    def turn(self):
        return self.game.turn

    def moves_made(self):
        return self.game.moves_made

    def total(self, seat):
        return self.game.totals[seat]

    def stopper(self):
        return api.NOBODY if self.game.stopper is None else self.game.stopper

    def rules(self):
        rules = dict(self.game.rules)
        del rules["values"]
        if counts := rules.pop("counts"):
            rules["copies"] = sum(counts) // len(counts)
        if rules["fixed_rounds"]:
            rules |= {"limit": 10**9, "exact_win": False, "max_rounds": rules["fixed_rounds"]}
        return rules

    def levels(self):
        return self.game.rules["levels"]

    def columns(self):
        return self.game.rules["columns"]

    def level(self):
        return self.level_of(self.me())

    def turns_on_level(self):
        return self.turns_on_level_of(self.me())

    def level_of(self, seat):
        return self.game.level[seat]

    def turns_on_level_of(self, seat):
        return self.game.turns_on_level[seat]

    def can_arriba(self):
        return ("arriba",) in self.game.legal_moves()

    def can_stop(self):
        return ("stop",) in self.game.legal_moves()

    def open_card(self):
        return self.codes[self.game.open_pile[-1]]

    def drawn_card(self):
        return self.codes[self.game.held]

    def draw_pile_size(self):
        return self.game.draw_pile.total()

    def cards(self):
        return range(min(self.names), max(self.names) + 1)

    def value(self, card):
        return value_of(self.names[card])

    def copies(self, card):
        return self.game.deck[self.names[card]]

    def unseen(self, card):
        game, places = self.game, self.game.memory[self.me()]
        cells = [
            lying
            for seat, grid in game.grids.items()
            for at, lying in grid.items()
            if (seat, *at) not in places
        ]
        buried = [lying for at, lying in enumerate(game.open_pile[:-1]) if at not in places]
        return (cells + buried).count(self.names[card]) + game.draw_pile[self.names[card]]

    def average_unseen(self):
        values = [self.value(card) for card in self.cards() for _ in range(self.unseen(card))]
        return sum(values) / len(values) if values else 0

    def card(self, level, column):
        return self.card_of(self.me(), level, column)

    def card_of(self, seat, level, column):
        return self.codes[self.game.known_grid(seat).get((level, column))]

    def was_exchanged(self, seat, level, column):
        return (seat, level, column) in self.game.exchanged

    def unknown_cells(self):
        return self.levels() * self.columns() - len(self.known)

    def unknown_on_level(self):
        return len(self._unknown_columns())

    def fresh_on_level(self):
        return sum(not self.was_exchanged(self.me(), self.level(), at) for at in self._unknown_columns())

    def _unknown_columns(self):
        return [column for column in range(self.columns()) if (self.level(), column) not in self.known]

    def cards_above(self):
        return (self.levels() - 1 - self.level()) * self.columns()

    def known_score(self):
        return score_of(self.known)

    def score_change(self, card, level, column):
        return score_of(self.known | {(level, column): self.names[card]}) - score_of(self.known)

    def estimate(self, level, column, unknown):
        return yardstick.estimate(self.known, (level, column), unknown)

    def level_estimate(self, unknown):
        return sum(self.estimate(self.level(), column, unknown) for column in range(self.columns()))

    def gain(self, card, column, unknown):
        return yardstick.gain(self.game, self.known, self.names[card], column, unknown)
