"""The keys that a study may set or vary: a rule option, `players`, a bare trait or `LABEL.param`."""

from collections.abc import Iterable, Mapping, Sequence

from ..core.errors import InputError, find_name, match_name
from ..core.game import Game
from ..core.options import Option, Value
from .specs import Spec
from .values import MAX_SPEC, MAX_TABLES, at, parse_pairs, parse_text, refuse_over, split_settings

Changes = dict[str, Value]


def _flatten(given: object, what: str) -> list[tuple[str, object]]:
    """In TOML, an unquoted `planner.slip = 0.1` arrives as a table inside a table."""
    if not isinstance(given, Mapping):
        raise InputError(f"{what} must be a table of KEY = VALUE.")
    flat: list[tuple[str, object]] = []
    for key, value in given.items():
        inner = value.items() if isinstance(value, Mapping) else None
        flat += [(str(key), value)] if inner is None else [(f"{key}.{name}", item) for name, item in inner]
    return flat


class Keys:
    """The keys that one line-up knows."""

    def __init__(self, game: Game, specs: Sequence[Spec]) -> None:
        self.game = game
        self._specs = {spec.label: spec for spec in specs}
        self.names = tuple((spec.label, spec.source) for spec in specs)  # all that its keys depend on
        self._bare = {option.name: option for option in (*game.options, game.players, *game.traits)}

    def find(self, key: str) -> tuple[str, Option]:
        """The key as we spell it, and its option."""
        label, dot, name = key.strip().rpartition(".")
        if dot:
            spec = self._specs[match_name(label, self._specs, "label")]
            name = match_name(name, spec.source.options, f"parameter of {spec.label}")
            return f"{spec.label}.{name}", spec.source.options[name]
        if not find_name(name, self._bare):
            for spec in self._specs.values():
                if find_name(name, spec.source.options):
                    raise InputError(f"{name} is a strategy's parameter. Write {spec.label}.{name}.")
        name = match_name(name, self._bare, f"{self.game.title} option")
        return name, self._bare[name]

    def _entries(self, given: object, what: str) -> Iterable[tuple[str, Option, object]]:
        seen = set()
        for key, value in _flatten(given, what):
            name, option = self.find(key)
            if name in seen:
                raise InputError(f"{name} is given twice. Keep one.")
            seen.add(name)
            yield name, option, value

    def changes(self, given: object) -> Changes:
        return {name: option.parse(value) for name, option, value in self._entries(given, "rules")}

    def axes(self, given: object) -> dict[str, tuple[Value, ...]]:
        axes = {}
        for name, option, values in self._entries(given, "vary"):
            axes[name] = option.parse_each(values)
            if not axes[name]:
                raise InputError(f"{name} has no values to vary over.")
        return axes

    def _variant(self, given: object, players_fixed: bool) -> Changes:
        if not isinstance(given, str):
            return self.changes(given)
        refuse_over(len(given), MAX_SPEC, "characters in it")
        items = split_settings(given)
        changes: Changes = {}
        if not items:
            raise InputError("It changes nothing. Write it as 'short: stock=10', or name a preset.")
        for item in items:
            if "=" not in item:
                changes.update(self.game.presets[match_name(item, self.game.presets, "preset")].changes)
        if players_fixed:
            changes.pop("players", None)
        return changes | self.changes(parse_pairs([item for item in items if "=" in item], "stock=10"))

    def variants(self, given: object, players_fixed: bool) -> dict[str, Changes]:
        """From a table of names, or a list of `NAME: CHANGES`. A preset's `players` is only a default."""
        if isinstance(given, Mapping | list | tuple):
            refuse_over(len(given), MAX_TABLES - 1, "variants")
        if isinstance(given, Mapping):
            named = list(given.items())
        elif isinstance(given, str | list | tuple):
            named = [_split_name(str(item)) for item in ([given] if isinstance(given, str) else given)]
        else:
            raise InputError("variants must be a table of NAME = CHANGES.")
        variants: dict[str, Changes] = {}
        for typed, changes in named:
            name = parse_text(typed, "A variant's name")
            if name in variants:
                raise InputError(f"Two variants are called {name!r}. Rename one.")
            with at(f"variant {name!r}"):
                variants[name] = self._variant(changes, players_fixed)
        return variants


def _split_name(text: str) -> tuple[str, str]:
    refuse_over(len(text), MAX_SPEC, "characters in a variant")
    name, colon, changes = text.rpartition(":")
    # A colon inside a list belongs to a range with a step.
    while colon and changes.count("]") > changes.count("["):
        name, colon, more = name.rpartition(":")
        changes = f"{more}:{changes}" if colon else text
    return (name, changes) if colon else (text, text)
