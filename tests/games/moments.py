"""A played game as its events, each with the position at that moment."""

import copy

from simulator.review.story import Story

from .santoska.referee import SANTOS


class Moment:
    """An event, with the position at which it was told. That of a move is the one before it."""

    def __init__(self, game, event, state):
        self.game, self.event, self.state, self.kind = game, event, state, event["event"]

    def cards(self, name, owner=-1, viewer=0):
        zones = self.game.scene(self.state, viewer).zones
        return next((zone.groups for zone in zones if (zone.name, zone.owner) == (name, owner)), [])

    def faces(self, name, owner=-1):
        return [[card.face for card in group] for group in self.cards(name, owner)]

    @property
    def needs(self):
        return [len(pile) + 1 for pile in self.cards("build piles")]

    def grid(self, seat):
        return {
            (level, column): SANTOS if face == "S" else int(face)
            for level, row in enumerate(self.faces("grid", seat))
            for column, face in enumerate(row)
            if face
        }

    def unknown(self, seat):
        return sum(not card.up for row in self.cards("grid", seat, seat) for card in row)


def moments_of(table, deal, jit=True):
    moments = []

    class Filmed(Story):
        def observe(self, notice):
            told = len(self.events)
            super().observe(notice)
            moments.extend(Moment(table.game, one, copy.copy(self.batch.state)) for one in self.events[told:])

    story = Filmed(table.setup, deal, "abcdefghij", jit)
    assert story.batch.play(), story.batch.rules_error
    return moments


def among(moments, *kinds):
    return [one for one in moments if one.kind in kinds]
