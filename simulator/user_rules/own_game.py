"""How a user's file defines a whole game."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Annotated, Any

import numpy as np

from ..core import game as core
from ..core.cards.parts import finders
from ..core.cards.positions import KEYS, positions_for
from ..core.cards.reading import cards_of, scene_of
from ..core.cards.zones import Zones
from ..core.game import Rules
from ..core.hook_files import Hook, HookFile, RuleError
from ..core.options import Option
from ..core.primitives.generating import generated
from ..core.primitives.structs import address_of, facade_at, size_of, struct_of
from ..core.scene import Card, Layout, Scene, Zone
from ..core.view import GameView, show_moves
from ..players.declarations import Memory, blank_memory, options_of, zones_in
from ..players.decorator import Marker
from ..players.places import place_of
from ..players.strategy import Strategy, random
from . import turns
from .attach import attach_hooks
from .chains import Caller, extended, field_for, reader
from .decorators import F, Hooks, Options, Traits, refuse_in_rule_file

_PACE = replace(turns.MAX_TURNS, default=0.0, low=0, high=3600)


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
    fewest, most = sorted(map(replace(turns.COMMON.players, low=1).whole, ends))
    if fewest == 1 and not together:
        raise RuleError("A game for one player is won or lost against the game itself. Add together=True.")
    if teams and together:
        raise RuleError("A game that is played together has no teams. Leave out one of the two.")
    if teams and (type(teams) is not int or teams < 2 or fewest % teams or most % teams):
        raise RuleError("`teams` must be 2 or more, and divide both the fewest and the most players.")
    return replace(turns.COMMON.players, default=fewest, low=fewest, high=most)


def _why_refused(teams: int, rules: Rules, traits: Sequence[Rules]) -> str | None:
    return f"{len(traits)} players do not make {teams} equal teams" if teams and len(traits) % teams else None


def _laid_out(usual: dict[str, type], seats: Option) -> tuple[Any, Zones | None]:
    """The type of the whole state, with the zones at its end."""
    memory: Any = usual["state"]
    memory._parts = {}
    state_type = extended(turns.TurnState, usual.values())
    if not zones_in(memory):
        return state_type, None
    zones = Zones(zones_in(memory), int(seats.high), size_of(state_type))
    record = getattr(state_type, field_for(memory)).offset
    for name, (find, start) in finders(zones, may_change=True).items():
        memory._parts[name] = find, start - record
    words = Annotated[list[int], (zones.end - size_of(state_type)) // 8]
    return struct_of("StateWithZones", {"zones": words}, state_type), zones


def _refuse_taken(view: type, name: str, what: str, taken: Sequence[str] = ()) -> None:
    if hasattr(GameView, name) or name in taken or name in vars(view) or name.startswith("_"):
        raise RuleError(f"{what} cannot be called {name!r}. Rename it.")


def _seen(find: Callable[[int], Any], start: int) -> property:
    return property(lambda view: find(address_of(view._state) + start))


def _chosen_copies(hook: Hook, chosen: Callable[[Any, int], int]) -> Callable[[Any, int, int], int]:
    unfit = f"{hook.place}: {hook.name}() must return a whole number from 0 to the copies in the Deck."

    def copies_of(state: Any, card: int, usual: int) -> int:
        copies = chosen(state, card)
        if not 0 <= copies <= usual:
            raise RuleError(unfit)
        return copies

    return copies_of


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
        seats = _seats(players, teams, together)
        state_type, zones = _laid_out(usual, seats)
        name = re.sub(r"\W+", "-", title.strip().lower())
        super().__init__(name)
        self._is_sealed = False
        self._own = file = HookFile(name, usual=usual)
        self._strategies: dict[str, Any] = {}
        self._made = core.Game(
            name=name,
            title=title.strip(),
            players=seats,
            sides=partial(turns.sides_of, 1 if together else teams),
            together=bool(together),
            why_refused=partial(_why_refused, teams),
            options=(*options_of(usual["options"]), turns.MAX_TURNS),
            traits=(*turns.COMMON.traits, *options_of(usual["traits"])),
            state_type=state_type,
            view_type=type("View", (turns.TurnView,), {"__slots__": (), "STATE": state_type}),
            steps=turns.STEPS,
            zones=zones,
            scene=self._scene,
            good_strategy=turns.COMMON.good_strategy,
            seconds_per_turn=replace(_PACE, name="seconds_per_turn").parse(seconds_per_turn),  # type: ignore[arg-type]
            seconds_per_round=replace(_PACE, name="seconds_per_round").parse(seconds_per_round),  # type: ignore[arg-type]
            measures=lambda rules: turns.measures_of(bool(self._made.hooks("standing")) and not together),
            strategies=self._strategies,
            file=file,
        )
        show_moves(self._made.view_type, turns.STEPS)
        self._caller = Caller(state_type, turns.TurnTabletop, usual)
        self._caller.view_at = facade_at(self._made.view_type)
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
        view, own = self._made.view_type, hook.own_arguments
        _refuse_taken(view, hook.name, "A view's accessor")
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
        noter = turns.standings_noter(hook, self._caller.written(hook, ["_state", "_seat"]))
        self._made.view_type.STATE.note_standings = staticmethod(noter)  # type: ignore[attr-defined]
        return function

    def payoff(self, function: F) -> F:
        """Returns what a seat takes away from a game that is over. More is better."""
        self._made.has_payoff = True
        return self._only("payoff", function)

    def copies(self, function: F) -> F:
        """Returns how many copies of `card` are in play, up to those that its Deck has."""
        return self._only("copies", function)

    def scene(self, function: F) -> F:
        """Yields each `Zone` of cards as `seat` sees it, and any sentences. It is never compiled."""
        return self._only("scene", function)

    def _follow(self, zones: Zones) -> None:
        """Adds all that follows from them, and that no hook has given."""
        game = self._made
        view, own = game.view_type, {hook.name for hook in game.hooks("view")}
        gather = zones.gatherer(lambda state, card, usual: usual)
        for hook in game.hooks("copies"):
            gather = zones.gatherer(_chosen_copies(hook, self._caller.written(hook, ["_state", "_number"])))
        view.STATE.gather_cards = staticmethod(gather)  # type: ignore[attr-defined]
        seen = finders(zones, may_change=False)
        for name in (name for name in zones_in(self._own.usual["state"]) if name not in own):
            _refuse_taken(view, name, "A zone or a Count", KEYS)
            if name in seen:
                setattr(view, name, _seen(*seen[name]))
            else:
                self._show(Hook("view", generated(name, ["state"], f"state.{name}", {})))
        declared = self._own.usual["state"]
        start = getattr(game.state_type, field_for(declared)).offset
        fields: Mapping[str, Any] = blank_memory(declared).dtype.fields or {}
        game.cards = cards_of(zones, {name: start + field[1] for name, field in fields.items()})
        if not game.hooks("scene"):
            game.scene = scene_of(game.cards)
        game.positions = positions_for(zones, self._memory_of, turns.MOST_ROUNDS)

    def _memory_of(self, state: Any) -> Any:
        declared = self._own.usual["state"]
        return reader(declared)(address_of(getattr(state, field_for(declared))))

    def _keep(self, strategy: Strategy) -> None:
        """Those in the game's own file go by name."""
        if not self._is_sealed:
            self._strategies[strategy.name] = strategy

    @cached_property
    def _scene_of(self) -> Callable[[Any, int], Iterable[Zone | str]]:
        for hook in self._made.hooks("scene"):
            return self._caller.written(hook, ["_state", "_seat"])  # type: ignore[no-any-return]
        declared = self._own.usual["state"]
        open_fields = () if self._made.hooks("resample") else blank_memory(declared).dtype.names or ()

        def fields(state: Any, seat: int) -> list[str]:
            own = self._memory_of(state)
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
    if not game.hooks("move"):
        raise RuleError(f"{game.title} needs a function under @game.move. See docs/reference/rules.md.")
    if not definition._is_sealed:
        if game.zones:
            definition._follow(game.zones)
        game.good_strategy = next((name for name in game.strategies if name != "random"), "random")
        attach_hooks(game, game.files)
        definition._is_sealed = True
    return game
