"""How a user's file defines a whole game."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..core import game as core
from ..core.description import Rules
from ..core.hook_files import Hook, HookFile, RuleError
from ..core.options import Option
from ..core.primitives.structs import address_of
from ..core.scene import Card, Layout, Scene, Zone
from ..core.tabletop import with_base_moves
from ..core.view import show_moves
from ..players.declarations import Memory, blank_memory, options_of
from ..players.decorator import Marker
from ..players.places import place_of
from ..players.strategy import Strategy, random
from .attach import attach_hooks
from .decorators import F, Hooks, Options, Traits, generated, own_arguments, refuse_in_rule_file
from .hook_calls import Caller, extended, field_for, reader
from .turns import (
    COMMON,
    HOOK_POINTS,
    MAX_TURNS,
    STEPS,
    TurnNarrator,
    TurnState,
    TurnView,
    lay_sides,
    measures_of,
    sides_of,
    standings_noter,
    steps_of,
)

_PACE = replace(MAX_TURNS, default=0.0, low=0, high=3600)


def _plain(card: Card) -> Card:
    return Card(str(card.face), bool(card.up), str(card.label))


def _shown(items: Iterable[Zone | str]) -> Scene:
    zones, facts = [], []
    for item in items:
        if isinstance(item, Zone):
            groups = [[*map(_plain, one)] for one in item.groups] or [[]]
            zones.append(item._replace(groups=groups, owner=int(item.owner), layout=Layout(item.layout)))
        else:
            facts.append(str(item))
    return Scene(zones, facts)


def _seats(players: int | tuple[int, int], teams: int, together: bool) -> Option:
    ends = (players, players) if isinstance(players, int) else players
    fewest, most = sorted(map(replace(COMMON.players, low=1).whole, ends))
    if fewest == 1 and not together:
        raise RuleError("A game for one player is won or lost against the game itself. Add together=True.")
    if teams and together:
        raise RuleError("A game that is played together has no teams. Leave out one of the two.")
    if teams and (type(teams) is not int or teams < 2 or fewest % teams or most % teams):
        raise RuleError("`teams` must be 2 or more, and divide both the fewest and the most players.")
    return replace(COMMON.players, default=fewest, low=fewest, high=most)


def _why_refused(teams: int, rules: Rules, traits: Sequence[Rules]) -> str | None:
    return f"{len(traits)} players do not make {teams} equal teams" if teams and len(traits) % teams else None


class Game(Hooks):
    """A game of your own. Its rules are the functions under its decorators."""

    def __init__(
        self,
        title: str,
        state: type[Memory],
        options: type[Options] = Options,
        traits: type[Traits] = Traits,
        *,
        players: tuple[int, int] = (2, 8),
        teams: int = 0,
        together: bool = False,
        seconds_per_turn: float = 10,
        seconds_per_round: float = 0,
    ) -> None:
        usual: dict[str, type] = {"state": state, "options": options, "traits": traits}
        for (name, given), base in zip(usual.items(), (Memory, Options, Traits), strict=True):
            if not (isinstance(given, type) and issubclass(given, base)):
                raise RuleError(f"A game's {name} must be a subclass of {name.capitalize()}.")
        if not (isinstance(title, str) and title.isprintable() and 0 < len(title.strip()) <= 40):
            raise RuleError("A game's title must be text of 1 to 40 characters.")
        refuse_in_rule_file(title)
        seats, sides = _seats(players, teams, together), partial(sides_of, 1 if together else teams)
        state_type, name = (
            extended(TurnState, usual.values()),
            re.sub(r"\W+", "-", title.strip().lower()),
        )
        super().__init__(name)
        self._is_sealed = False
        self._own = file = HookFile(name, usual=usual)
        self._strategies: dict[str, Any] = {}
        self._made = core.Game(
            name=name,
            title=title.strip(),
            players=seats,
            sides=sides,
            together=bool(together),
            why_refused=partial(_why_refused, teams),
            lay=partial(lay_sides, sides),
            options=(*options_of(usual["options"]), MAX_TURNS),
            traits=(*COMMON.traits, *options_of(usual["traits"])),
            state_type=state_type,
            view_type=type("View", (TurnView,), {"__slots__": (), "STATE": state_type}),
            steps=steps_of(together),
            hook_points=HOOK_POINTS,
            narrator=TurnNarrator,
            scene=self._scene,
            good_strategy=COMMON.good_strategy,
            seconds_per_turn=replace(_PACE, name="seconds_per_turn").parse(seconds_per_turn),  # type: ignore[arg-type]
            seconds_per_round=replace(_PACE, name="seconds_per_round").parse(seconds_per_round),  # type: ignore[arg-type]
            measures=lambda rules: measures_of(bool(self._made.hooks("standing")) and not together),
            strategies=self._strategies,
            file=file,
        )
        show_moves(self._made.view_type, STEPS)
        self._caller = Caller(state_type, with_base_moves(HOOK_POINTS, STEPS), usual)
        self.strategy = Marker[Any](self._made, self._keep)
        self.strategy(random)
        self._show(Hook("view", generated("rules", ["options"], "options", {})))

    def _file(self) -> HookFile:
        """Once the game's file has run, its decorators serve rule files."""
        return super()._file() if self._is_sealed else self._own

    def _only(self, kind: str, function: F) -> F:
        if self._is_sealed:
            raise RuleError(f"Only the game's own file may have a `{kind}`.")
        if kind != "view" and self._made.hooks(kind):
            raise RuleError(f"A game has only one `{kind}`.")
        return self._add(kind, function)

    def _show(self, hook: Hook) -> None:
        view, own = self._made.view_type, own_arguments(hook)
        if hasattr(view, hook.name) or hook.name.startswith("_"):
            raise RuleError(f"A view's accessor cannot be called {hook.name!r}. Rename it.")
        names = {"_read": self._caller.written(hook, ["_state", *own], own)}
        accessor = generated(hook.name, ["_view", *own], f"_read({', '.join(['_view._state', *own])})", names)
        setattr(view, hook.name, accessor if own else property(accessor))

    def view(self, function: F) -> F:
        """Adds to what strategies see: `view.NAME`, or `view.NAME(...)` if it takes numbers of its own."""
        self._only("view", function)
        self._show(self._own.hooks[-1])
        return function

    def standing(self, function: F) -> F:
        """Returns how well a seat stands, as a whole number. The highest leads."""
        self._only("standing", function)
        hook = self._own.hooks[-1]
        noter = standings_noter(hook, self._caller.written(hook, ["_state", "_seat"], []))
        self._made.view_type.STATE.note_standings = staticmethod(noter)  # type: ignore[attr-defined]
        return function

    def payoff(self, function: F) -> F:
        """Returns what a seat takes away from a game that is over. More is better."""
        self._made.has_payoff = True
        return self._only("payoff", function)

    def scene(self, function: F) -> F:
        """Yields each `Zone` of cards as `seat` sees it, and any sentences. It is never compiled."""
        return self._only("scene", function)

    def _keep(self, strategy: Strategy) -> None:
        """Those in the game's own file go by name."""
        if not self._is_sealed:
            self._strategies[strategy.name] = strategy

    @cached_property
    def _scene_of(self) -> Callable[[Any, int], Iterable[Zone | str]]:
        for hook in self._made.hooks("scene"):
            return self._caller.written(hook, ["_state", "_seat"], [])  # type: ignore[no-any-return]
        declared = self._own.usual["state"]
        open_fields = () if self._made.hooks("resample") else blank_memory(declared).dtype.names or ()

        def fields(state: Any, seat: int) -> list[str]:
            own = reader(declared)(address_of(getattr(state, field_for(declared))))
            return [f"{name}: {np.asarray(getattr(own, name)).tolist()}." for name in open_fields]

        return fields

    def _scene(self, state: Any, seat: int) -> Scene:
        try:
            return _shown(self._scene_of(state, seat))
        except Exception as error:
            where = place_of(error) or self._made.hooks("scene")[0].place
            raise RuleError(f"{where}: the scene cannot be drawn: {type(error).__name__}: {error}") from None


def file_of(definition: Game) -> HookFile:
    return definition._own


def finished(definition: Game) -> core.Game:
    """Call it once the game's file has run."""
    game = definition._made
    if not (game.hooks("move") and game.hooks("offer")):
        raise RuleError(
            f"{game.title} needs a `move`, and an `offer` that makes it legal. See docs/reference/rules.md."
        )
    if not definition._is_sealed:
        game.good_strategy = next((name for name in game.strategies if name != "random"), "random")
        attach_hooks(game, game.files)
        definition._is_sealed = True
    return game
