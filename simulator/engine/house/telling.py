"""Tells what users' rules do: their moves, their sentences, and what they change on the table."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ..core.books import Book, Hook
from ..core.flow import ACTED, ACTING, SAID
from ..core.game import Game
from ..core.moves import Move
from ..core.scene import Layout, Narrator, Told, Verb, Zone
from ..core.state import NOBODY, State
from ..core.tabletop import spoken
from .declaring import kind_of, own_arguments, own_move

_CARDS_SHOWN = 6


def _places(seen: Sequence[Zone]) -> Iterator[tuple[str, str]]:
    """Each part of one zone, and what lies there. `seen` is the zone as each seat sees it."""
    zone = seen[0]
    name = f"the {zone.name}" if zone.owner == NOBODY else f"seat {zone.owner}'s {zone.name}"
    for group, cards in enumerate(zone.groups):
        if zone.layout is Layout.GRID:
            for column, card in enumerate(cards):
                seats = [str(seat) for seat, one in enumerate(seen) if one.groups[group][column].up]
                who = "everyone" if len(seats) == len(seen) else " and ".join(f"seat {one}" for one in seats)
                yield f"{name} at ({group}, {column})", f"{card.face}, known to {who or 'nobody'}"
        else:
            shown = cards if zone.layout is Layout.HAND else cards[-_CARDS_SHOWN:]
            faces = " ".join(card.label or card.face for card in shown) or "empty"
            more = f"+{len(cards) - len(shown)} " * (len(cards) > len(shown))
            yield f"{name} {group}" if len(zone.groups) > 1 else name, more + faces
    if zone.layout is Layout.GRID:
        yield f"the level in play of {name}", str(zone.marked)
        yield f"seat {zone.owner}", zone.note


def _table(game: Game, state: State) -> dict[str, str]:
    scenes = [game.scene(state, seat).zones for seat in range(state.players)]
    return {place: cards for seen in zip(*scenes, strict=False) for place, cards in _places(seen)}


def _verbs(known: Mapping[str, Verb], own_moves: Mapping[int, Hook]) -> dict[str, Verb]:
    """A move's key is as little of its name as is free. q is for quitting."""
    verbs = dict(known)
    for kind, hook in own_moves.items():
        name = hook.name.lower()
        keys = (name[:length] for length in range(1, len(name) + 1))
        key = next((key for key in keys if key not in (*verbs, "q", "quit")), f"{name}_")
        verbs[key] = Verb(partial(own_move, kind), tuple(own_arguments(hook)), hook.name.replace("_", " "))
    return verbs


def ruled_narrator(base: Game, books: Sequence[Book]) -> type[Narrator[Any]]:
    hooks = [(hook, book) for book in books for hook in book.hooks]
    own_moves = {kind_of(hook.name): hook for hook, _ in hooks if hook.kind == "move"}
    parent: Any = base.narrator

    class RuledNarrator(parent):  # type: ignore[misc]
        VERBS = _verbs(parent.VERBS, own_moves)
        _before: State | None = None  # while a rule acts

        @staticmethod
        def call(move: Move) -> str:
            if hook := own_moves.get(move.kind):
                return f"{hook.name}({', '.join(map(str, move[4 - len(own_arguments(hook)) :]))})"
            return str(parent.call(move))

        def proposal(self, move: Move) -> str:
            return self.call(move) if move.kind in own_moves else str(parent.proposal(self, move))

        def move(self, move: Move) -> Told | None:
            return (Narrator if move.kind in own_moves else parent).move(self, move)

        def notice(self, notice: int, *details: int) -> Told | None:
            if notice == SAID:
                return {"event": "say", "text": spoken.text}, spoken.text
            if notice == ACTING:
                self._before = None if hooks[details[0]][1].is_game else copy.copy(self.state)
                return None
            if notice == ACTED:
                return self._changes(hooks[details[0]][0].name)
            return None if self._before is not None else parent.notice(self, notice, *details)

        def _changes(self, rule: str) -> Told | None:
            earlier, self._before = self._before, None
            if earlier is None or bytes(earlier) == bytes(self.state):
                return None
            before, after = _table(base, earlier), _table(base, self.state)
            changes = [f"{place}: {cards}" for place, cards in after.items() if before.get(place) != cards]
            words = f"The rule {rule} leaves {'; '.join(changes)}."
            return ({"event": "rule", "rule": rule, "changes": changes}, words) if changes else None

    return RuledNarrator
