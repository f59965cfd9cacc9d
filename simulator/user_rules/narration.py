"""Tells what users' rules do: their moves, their sentences, and what they change on the table."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..core.game import Game
from ..core.hook_files import Hook
from ..core.scene import Event, Layout, Narrator, Scene, Told, Verb, Zone, changes_in_sight
from ..core.state import NOBODY, Move, State
from ..core.steps import ACTED, ACTING, SAID
from ..core.tabletop import END_GAME, spoken
from .moves import arguments_of, card_argument, kind_of, maker_of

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
                lying = f"{card.face}, known to {who or 'nobody'}" if card.face else "empty"
                yield f"{name} at ({group}, {column})", lying
        else:
            shown = cards if zone.layout is Layout.HAND else cards[-_CARDS_SHOWN:]
            faces = " ".join(card.label or card.face for card in shown) or "empty"
            more = f"+{len(cards) - len(shown)} " * (len(cards) > len(shown))
            yield f"{name} {group}" if len(zone.groups) > 1 else name, more + faces
    if zone.layout is Layout.GRID:
        yield f"the level in play of {name}", str(zone.marked)
        yield f"seat {zone.owner}", zone.note


def _table(scenes: Sequence[Scene]) -> dict[str, str]:
    each_zone = zip(*(scene.zones for scene in scenes), strict=False)
    return {place: cards for seen in each_zone for place, cards in _places(seen)}


def _verb(hook: Hook, game: Game) -> Verb:
    make, named = maker_of(hook), [one.name for one in arguments_of(hook) if one.kind == "card"]
    cards = dict.fromkeys(named, game.zones.cards) if game.zones else {}
    words = hook.name.replace("_", " ")
    return Verb(make, (*hook.own_arguments,), words, cards, lambda move: make.arguments(move)[-1])


def _verbs(game: Game) -> dict[str, Verb]:
    """A move's key is as little of its name as is free. q is for quitting."""
    verbs = dict(game.narrator.VERBS)
    for hook in {one.name: one for one in game.hooks("move")}.values():
        name = hook.name.lower()
        keys = (name[:length] for length in range(1, len(name) + 1))
        verbs[next((key for key in keys if key not in (*verbs, "q", "quit")), f"{name}_")] = _verb(hook, game)
    return verbs


def _spoken(hook: Hook, move: Move, game: Game, player: Callable[[int], str]) -> dict[str, str]:
    """Each argument of a move, legal or not."""
    faces, spoken = game.zones.faces if game.zones else {}, {}
    for one, value in zip(arguments_of(hook), maker_of(hook).arguments(move), strict=True):
        name = faces[value].name if one.kind == "card" and value in faces else str(value)
        spoken[one.name] = player(value) if one.kind == "seat" else name
    return spoken


def _in_words(hook: Hook, spoken: Mapping[str, str]) -> str:
    """The move's docstring, if that has a place such as {card} for each argument."""
    if spoken and all(f"{{{name}}}" in hook.words for name in spoken):
        words = hook.words[:1].lower() + hook.words[1:]
        return re.sub(r"\{(\w+)\}", lambda found: spoken.get(found[1], found[0]), words)
    first, name = card_argument(hook), hook.name.replace("_", " ")
    rest = ", ".join(f"{one.replace('_', ' ')} {words}" for one, words in spoken.items() if one != first)
    return " ".join(filter(None, [name, spoken.get(first), rest and f"({rest})"]))


def ruled_narrator(game: Game) -> type[Narrator[Any]]:
    hooks, of_the_game = game.hooks(), len(game.file.hooks) if game.file else 0
    own_moves = {kind_of(hook.name): hook for hook in game.hooks("move")}
    parent: Any = game.narrator

    class RuledNarrator(parent):  # type: ignore[misc]
        VERBS = _verbs(game)
        _before: State | None = None  # while a rule acts
        _scenes: list[list[Scene]]  # each seat's, before and after the latest rule acted

        @staticmethod
        def call(move: Move) -> str:
            if not (hook := own_moves.get(move.kind)):
                return str(parent.call(move))
            return f"{hook.name}({', '.join(_spoken(hook, move, game, str).values())})"

        def proposal(self, move: Move) -> str:
            if not (hook := own_moves.get(move.kind)):
                return str(parent.proposal(self, move))
            return _in_words(hook, _spoken(hook, move, game, lambda seat: self.who([seat])))

        def move(self, move: Move) -> Told | None:
            told: Told | None = (Narrator if move.kind in own_moves else parent).move(self, move)
            return (told[0], self.proposal(move)) if told and game.zones else told

        def notice(self, notice: int, *details: int) -> Told | None:
            if notice == SAID:
                return {"event": "say", "text": spoken.text}, spoken.text
            if notice == ACTING:
                self._before = None if details[0] < of_the_game else copy.copy(self.state)
                return None
            if notice == ACTED:
                return self._changes(hooks[details[0]].name)
            return None if self._before is not None else parent.notice(self, notice, *details)

        def seen(self, event: Event, words: str, seat: int) -> str:
            if event["event"] != "rule" or game.file:  # all that changes in a user's game is told at once
                return str(parent.seen(self, event, words, seat))
            before, after = (scenes[seat]._replace(facts=()) for scenes in self._scenes)
            changes = changes_in_sight(before, after, [self.who([one]) for one in range(self.state.players)])
            return changes and f"A house rule acts. Now {changes}."

        def reason(self) -> str:
            is_pending = self.state.pending_end & END_GAME and not game.file
            return "A house rule ended the game." if is_pending else str(parent.reason(self))

        def _changes(self, rule: str) -> Told | None:
            earlier, self._before = self._before, None
            if earlier is None or bytes(earlier) == bytes(self.state):
                return None
            seats = range(self.state.players)
            self._scenes = [[game.scene(state, seat) for seat in seats] for state in (earlier, self.state)]
            before, after = map(_table, self._scenes)
            changes = [f"{place}: {cards}" for place, cards in after.items() if before.get(place) != cards]
            words = f"The rule {rule} leaves {'; '.join(changes)}."
            return ({"event": "rule", "rule": rule, "changes": changes}, words) if changes else None

    return RuledNarrator
