"""Finds leaks. If a seat cannot tell twins apart, nothing else that it is given may tell them apart.

Twins are two games of random play that part at one step, by a die, a move or the hidden cards.
"""

from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from ..core.harness import copy_of
from ..core.state import Move, State
from ..core.steps import seen_move
from ..user_rules.chains import field_for
from .sight import (
    differing,
    fields,
    fields_apart,
    has_scene,
    hidden_cards,
    imagined,
    legal_moves,
    memories,
    readings,
    shown,
    turned_to,
    what_changes,
)
from .twins import RandomPlay, Step, Twins

_FEWEST_PLAYED_ON, _MOST_PLAYED_ON = 40, 1000
_KEYS = range(24)  # what holds in so many worlds is no accident
_LOOK = 20  # what it costs to read a few views or to imagine those worlds, in moves
_POSITIONS = 8  # of a game


def _is_told(twins: Twins) -> bool:
    return seen_move(twins.real.after, twins.seat) != seen_move(twins.other.after, twins.seat)


class Finder:
    """Each of its searches gives the names of what leaks."""

    def __init__(self, play: RandomPlay) -> None:
        self.play, self.game, self._vague = play, play.game, set[str]()
        counts = [*play.game.zones.counts] if play.game.zones else []
        listed = {one: [*getattr(one, "_public", ())] for one in memories(play.game)}
        self._public = {
            f"{one.__name__}.{name}"
            for one, names in listed.items()
            for name in names + counts * hasattr(one, "_parts")
        }
        self._counts = {*counts}.difference(*listed.values())

    def _glance(self, state: State, seat: int) -> object:
        """All but the view, which is slow to read."""
        moves = legal_moves(self.game, state) if seat == state.seat and not state.is_over else []
        public = [one.tobytes() for name, one in fields(self.game, state).items() if name in self._public]
        return state.is_over, state.seat, state.turn, moves, public, shown(self.game, state, seat)

    def _views_differ(self, ours: State, theirs: State, seat: int) -> list[str]:
        return differing(*(readings(self.game, turned_to(self.game, one, seat)) for one in (ours, theirs)))

    def _look_alike(self, ours: State, theirs: State, seat: int) -> bool:
        """A view need keep secrets only from the seat to move, so for another the scene is trusted more."""
        is_alike = self._glance(ours, seat) == self._glance(theirs, seat)
        skips_view = seat != ours.seat and has_scene(self.game)
        return is_alike and (skips_view or not self._views_differ(ours, theirs, seat))

    def _cards_differ(self, ours: State, theirs: State, seat: int) -> bool:
        return Counter(hidden_cards(self.game, ours, seat)) != Counter(hidden_cards(self.game, theirs, seat))

    def _adds_to(self, step: Step, name: str, cell: Any) -> bool:
        fields(self.game, before := copy_of(step.before))[name][cell] += 1
        raised = self.play.take(before, step.move, step.changed).after
        return bool(fields(self.game, raised)[name][cell] == fields(self.game, step.after)[name][cell] + 1)

    def _is_open_die(self, twins: Twins) -> bool:
        """One that a move adds to a total, as no secret is, and that no seat learns more of than another."""
        game, pair = self.game, twins.after
        if not (twins.real.move and twins.other.changed) or self._cards_differ(*pair, twins.seat):
            return False
        for seat in range(pair[0].players):
            if not self._look_alike(turned_to(game, pair[0], seat), turned_to(game, pair[1], seat), seat):
                return False
        ours, theirs = (fields(game, one) for one in pair)
        cells = [(name, tuple(cell)) for name in ours for cell in np.argwhere(ours[name] != theirs[name])]
        return any(self._adds_to(step, *cell) for cell in cells for step in (twins.real, twins.other))

    @cached_property
    def _shown_kinds(self) -> set[int]:
        """Of move, whose numbers a view has shown to the next seat at once, and in the same round."""
        play, kinds = RandomPlay(self.game, self.play.blank, 1, ""), set[int]()
        for real in next(play.walks())[1:]:
            self.play.moves_left -= 1
            with suppress(Exception):  # there may be no other move
                seat = (real.before.seat + 1) % real.before.players
                pair, kind = (real.after, play.by_move(real, seat).after), real.after.move.kind
                goes_on = all(one.round == real.before.round and not one.is_over for one in pair)
                if goes_on and pair[1].move.kind == kind not in kinds and self._views_differ(*pair, seat):
                    kinds.add(kind)
        return kinds

    def _is_face_up(self, twins: Twins) -> bool:
        """With no scene to say so, a move is if views show such a one at once, and never only later."""
        moves = {one.move for one in (twins.real, twins.other) if one.move}
        if has_scene(self.game) or len(moves) < 2 or not {one.kind for one in moves} <= self._shown_kinds:
            return False
        return not any(self._views_differ(*pair, twins.seat) for pair in self.play.played_on(twins))

    def _is_own_card(self, real: State, other: State) -> bool:
        """With no scene to say so, a seat may know what `resample` hides from two others."""
        hidden_from = 0
        for seat in range(0 if has_scene(self.game) else real.players):
            ours, theirs = (imagined(self.game, one, seat, 0) for one in (real, other))
            hidden_from += not self._matters(ours, theirs, dict.fromkeys(fields(self.game, ours), ...))
        return hidden_from > 1

    def _matters(self, world: State, other: State, cells: dict[str, Any]) -> bool:
        """Whether play goes differently with these cells of the other world. Many are never read again."""
        game, play, seat = self.game, self.play, world.seat
        engines = min(getattr(type(world), field_for(one)).offset for one in memories(game))
        end = play.moves_left - _FEWEST_PLAYED_ON
        while play.moves_left > end:
            ours, theirs = copy_of(world), copy_of(world)
            for name, chosen in cells.items():
                fields(game, theirs)[name][chosen] = fields(game, other)[name][chosen]
            for _ in range(_MOST_PLAYED_ON):
                if (moves := legal_moves(game, ours)) != legal_moves(game, theirs):
                    return True
                move = play.dice.choice(moves)
                one, two = bytes(play.make(ours, move)), bytes(play.make(theirs, move))
                if one[:engines] != two[:engines]:
                    return True
                if ours.is_over or one == two:
                    break
            guess = game.steps.worth if ours.is_over else game.steps.value
            if guess(ours, seat) != guess(theirs, seat):
                return True
            if not (ours.is_over or one == two or self._look_alike(ours, theirs, seat)):
                return True
        return False

    def _kept(self, real: State, other: State) -> list[str]:
        """The fields with a cell that matters, and that all of a twin's worlds keep. A shuffle keeps none."""
        game, seat, kept = self.game, real.seat, {}
        ours, theirs = ([imagined(game, one, seat, key) for key in _KEYS] for one in (real, other))
        for name in (apart := fields_apart(game, ours[0], theirs[0])):
            one, two = (np.array([fields(game, world)[name] for world in some]) for some in (ours, theirs))
            if (cells := (one == one[0]).all(0) & (two == two[0]).all(0) & (one[0] != two[0])).any():
                kept[name] = cells
        # If the order of the cards does not count, it is other cards that are shuffled.
        is_vague = not any(fields_apart(game, imagined(game, one, seat, 0), ours[0]) for one in ours)
        if is_vague and not self._is_own_card(real, other):
            self._vague.update(kept or apart)
        return [name for name in kept if self._matters(ours[0], theirs[0], {name: kept[name]})]

    def _in_worlds(self, twins: Twins) -> list[str]:
        game, seat, tried, pairs = self.game, twins.seat, set[str](), []
        # Beside zones a plain field is private. Elsewhere, what an open move writes is open.
        if _is_told(twins) and not (game.zones or self._cards_differ(*twins.after, seat)):
            return []
        for pair in self.play.played_on(twins):
            if self._glance(pair[0], seat) != self._glance(pair[1], seat):
                break
            pairs.append(pair)
            if pair[0].seat == seat and fields_apart(game, *pair):
                worlds = imagined(game, pair[0], seat, 0), imagined(game, pair[1], seat, 0)
                apart = dict.fromkeys(fields_apart(game, *worlds), ...)
                if apart.keys() - tried and self._matters(*worlds, apart):
                    self.play.moves_left -= _LOOK
                    is_unseen = all(self._look_alike(*one, seat) for one in reversed(pairs))
                    is_secret = is_unseen and not (self._is_open_die(twins) or self._is_face_up(twins))
                    return self._kept(*pair) if is_secret else []
                tried.update(apart)
        return []

    def in_worlds(self) -> list[str]:
        """The fields in which a seat's imagined worlds keep what it cannot know."""
        is_doubted = fields(self.game, self.play.blank).keys() - self._public
        return (self.play.search(self._in_worlds) or sorted(self._vague)) if is_doubted else []

    def _facts(self, state: State, seat: int) -> set[object]:
        cells = ((name, *at) for name, one in fields(self.game, state).items() for at in enumerate(one.flat))
        return {*cells, *hidden_cards(self.game, state, seat)}

    def _is_doubt_settled(self, twins: Twins, moves: list[Move]) -> bool:
        """Whether the first move settles a fact, whatever the cards and dice, that worlds leave in doubt."""
        game, seat = self.game, twins.seat
        settled = self._facts(twins.real.after, seat) - self._facts(twins.other.after, seat)
        for start in (imagined(game, twins.real.before, seat, key) for key in _KEYS if settled):
            if not any(game.steps.fault_of(start, move) for move in moves):
                ours, theirs = (self._facts(self.play.make(copy_of(start), move), seat) for move in moves)
                settled &= ours - theirs
        worlds = (imagined(game, twins.other.after, seat, key) for key in _KEYS if settled)
        return any(settled & self._facts(world, seat) for world in worlds)

    def _in_last_move(self, twins: Twins) -> list[str]:
        moves = [one.move for one in (twins.real, twins.other) if one.move and not one.after.is_over]
        if len(moves) < 2 or not _is_told(twins) or not self._look_alike(*twins.after, twins.seat):
            return []
        self.play.moves_left -= _LOOK
        if self.game.resamples:
            is_secret = self._is_doubt_settled(twins, moves) or bool(
                self.game.zones and self._in_worlds(twins)
            )
        else:
            is_secret = self._cards_differ(*twins.after, twins.seat)
        return [" from ".join(map(self.game.narrator.call, sorted(moves)))] * is_secret

    def in_last_move(self) -> list[str]:
        """Two moves that `last_move` tells apart, though all that they differ in is hidden."""
        return self.play.search(self._in_last_move, only_moves=True) if self.game.hooks("move") else []

    def _in_counts(self, twins: Twins) -> list[str]:
        # A move's other numbers, such as a bet on a face-down card, may be told.
        rests = {one.move and one.move._replace(card=0) for one in (twins.real, twins.other)}
        if _is_told(twins) or len(rests) > 1 or not self._cards_differ(*twins.after, twins.seat):
            return []
        for pair in self.play.played_on(twins):
            if self._glance(pair[0], twins.seat) != self._glance(pair[1], twins.seat):
                names = self._views_differ(*pair, twins.seat)
                return names if {*names} <= self._counts else []
        return []

    def in_counts(self) -> list[str]:
        """The counts that differ between twins whose cards look alike."""
        if not self._counts:
            return []
        # A whole game has one deal among its many moves, so deals get a search of their own.
        moves, at_the_deal = self.play.moves_left, self.play.search(self._in_counts, longest=2)
        self.play.moves_left = moves
        return at_the_deal or self.play.search(self._in_counts)

    def _with_cards_of(self, world: State, state: State) -> State:
        """The state, with only those fields of the world that its scene draws."""
        laid = shown(self.game, world, state.seat, face_down=True)
        for name in fields_apart(self.game, state, world):
            fields(self.game, kept := copy_of(world))[name][...] = fields(self.game, state)[name]
            world = kept if shown(self.game, kept, state.seat, face_down=True) == laid else world
        return world

    def in_first_view(self) -> list[str]:
        """Accessors that give away face-down cards before any move can have taught anything."""
        game, play = self.game, self.play
        for key in _KEYS if game.file and game.hooks("resample") and has_scene(game) else ():
            with suppress(Exception):
                play.blank.key = key
                state = play.make(copy_of(play.blank), None)
                world = self._with_cards_of(imagined(game, state, state.seat, key), state)
                is_alike = self._glance(state, state.seat) == self._glance(world, state.seat)
                if is_alike and (names := self._views_differ(state, world, state.seat)):
                    return names
        return []

    def in_sight(self) -> list[str]:
        """What the seat to move is given that differs in its imagined worlds."""
        game, play = self.game, self.play
        for walk in play.walks() if game.file and game.resamples else ():
            for state in (step.after for step in walk[:: len(walk) // _POSITIONS + 1]):
                play.moves_left -= _LOOK * 5
                with suppress(Exception):
                    if not state.is_over:
                        world = imagined(game, state, state.seat, play.dice.getrandbits(60))
                        if what := what_changes(game, state, world, state.seat):
                            return [what]
        return []
