"""A SPEC: `name`, `file.py[::name]` or a learner's file, with any `LABEL=` and `:param=value,...`."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..core.errors import InputError, StrategyError, find_name, match_name
from ..core.game import Game
from ..core.options import Option, Value, show
from ..loading.strategies import UserFile, installed_names, installed_strategy, load_file, load_object
from ..players.fingerprint import digest_of, fingerprint
from ..players.strategy import Strategy
from .values import (
    MAX_SPEC,
    MAX_STRATEGIES,
    as_list,
    known_keys,
    parse_pairs,
    parse_text,
    refuse_over,
    split_settings,
)

_Given = str | Path | Callable[..., Any] | Mapping[str, Any]
Specs = _Given | Sequence[_Given]  # as Python calls take them
_SOURCE = re.compile(r"(?:(.+?\.py)(?:::(\w+))?|([^:]+))(?::([^/\\]*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, eq=False)
class Source:
    """A strategy, and where it came from."""

    name: str
    strategy: Strategy
    file: UserFile | None = None
    typed: str | None = None  # a file as the user named it
    traits: tuple[Option, ...] = ()  # of the game in play, whose rule files may add some
    is_object: bool = False  # given in Python, and in no file

    @cached_property
    def fingerprint(self) -> str:
        """What a run knows it by: every file that it has read, and the values that it uses."""
        strategy = self.strategy.original
        if self.is_object:
            return fingerprint(strategy)
        files = (self.file.attribute, self.file.data.digest) if self.file else None
        return digest_of([strategy.game.name, strategy, files], by_version=True)

    @cached_property
    def options(self) -> dict[str, Option]:
        for name in self.strategy.values.keys() & {trait.name for trait in self.traits}:
            raise InputError(f"The trait {name!r} has the name of a parameter of {self.name}. Rename one.")
        return {option.name: option for option in (*self.strategy.options, *self.traits)}


def python_names(sources: Iterable[Source]) -> str:
    """Those that are never compiled, if any."""
    return " and ".join(dict.fromkeys(source.name for source in sources if source.strategy.is_python))


@dataclass(frozen=True)
class Spec:
    label: str  # empty until `name_specs` chooses one
    source: Source
    settings: Mapping[str, Value]  # the parameters and traits that were given

    def __hash__(self) -> int:
        return hash((self.label, self.source, frozenset(self.settings.items())))

    def text(self, source: str | None = None) -> str:
        settings = ",".join(f"{name}={show(value)}" for name, value in self.settings.items())
        return (source or self.source.name) + (f":{settings}" if settings else "")


class Loader:
    """Loads each strategy of a study once. Relative paths start from `folder`."""

    def __init__(self, game: Game, folder: Path) -> None:
        self.game, self.folder = game, folder
        self._sources: dict[object, Source] = {}
        self.goes_on = False  # past a file that does not load
        self.faults: dict[str, str] = {}  # why a file does not load, by its SPEC

    def within(self, folder: Path) -> "Loader":
        """One for another folder, for which the same strategy is still the same."""
        other = Loader(self.game, folder)
        other._sources, other.faults = self._sources, self.faults
        return other

    def _path(self, file: str) -> Path:
        return self.folder / Path(file).expanduser()

    def installed(self, name: str) -> Source:
        if name.startswith("<"):
            raise InputError(
                f"{name} stands for a Python object, which only run(), compare() and tournament() can seat. "
                "Put it in a file, under @strategy(jit=False)."
            )
        if "/" in name or "." in name:
            raise InputError(
                f"{name!r} is no strategy's name or learner's file, and a strategy file must end in .py."
            )
        name = match_name(name.strip(), installed_names(self.game), f"{self.game.title} strategy")
        if name not in self._sources:
            self._sources[name] = Source(name, installed_strategy(self.game, name), traits=self.game.traits)
        return self._sources[name]

    def _file(self, file: str, function: str | None) -> Source:
        path = self._path(file)
        key = (path.resolve(), function)
        if key not in self._sources:
            loaded = load_file(self.game, path, function)
            name = parse_text(loaded.attribute if function else path.stem, "A strategy's name")
            typed = f"{file}::{function}" if function else file
            self._sources[key] = Source(name, loaded.strategy, loaded, typed, self.game.traits)
        return self._sources[key]

    def of_object(self, player: Callable[..., Any], label: str = "") -> Spec:
        key = id(player)
        if key not in self._sources:
            strategy = load_object(self.game, player)
            name = parse_text(strategy.name, "A strategy's name")
            self._sources[key] = Source(name, strategy, traits=self.game.traits, is_object=True)
        return Spec(label, self._sources[key], {})

    def _split_label(self, text: str) -> tuple[str, str]:
        label, equals, rest = text.partition("=")
        whole = _SOURCE.fullmatch(text)
        is_file = bool(whole and whole[1] and self._path(whole[1]).is_file())
        if not equals or ":" in label or is_file:
            return "", text
        return parse_text(label, "A label"), rest.strip()

    def parse(self, text: str, label: str = "") -> Spec:
        refuse_over(len(text), MAX_SPEC, "characters in a strategy's SPEC")
        own_label, rest = self._split_label(text.strip())
        found = _SOURCE.fullmatch(rest)
        if not found:
            raise InputError(f"{text!r} is not a strategy. Write [LABEL=]NAME[:param=value,...].")
        file, function, name, settings = found.groups()
        is_there = name and os.path.isfile(self._path(name))  # noqa: PTH113 (it may be too long for a path)
        if is_there and not find_name(name.strip(), installed_names(self.game)):
            file = name
        source = self._file(file, function) if file else self.installed(name)
        parsed: dict[str, Value] = {}
        for key, value in parse_pairs(split_settings(settings or ""), "greedy:slip=0.1").items():
            option = source.options[match_name(key, source.options, f"parameter of {source.name}")]
            if option.name in parsed:
                raise InputError(f"{option.name} is given twice in {text!r}. Keep one.")
            parsed[option.name] = option.parse(value)
        return Spec(label or own_label, source, parsed)


def parse_specs(given: object, loader: Loader) -> list[Spec]:
    specs, items = [], as_list(given)
    refuse_over(len(items), MAX_STRATEGIES, "strategies")
    for item in items:
        player, label = item, ""
        if isinstance(item, Mapping) and len(entry := known_keys(item, ("label", "strategy"))) == 2:
            player, label = entry["strategy"], parse_text(entry["label"], "A label")
        elif not (isinstance(item, str | Path) or callable(item)):
            raise InputError(f"A strategy is a name or the path of a file, such as 'greedy', not {item!r}.")
        if callable(player):
            specs.append(loader.of_object(player, label))
            continue
        text = str(player)
        try:
            specs.append(loader.parse(text, label))
        except StrategyError as error:
            if not loader.goes_on:
                raise
            loader.faults[text] = str(error)
    if not specs:
        raise InputError("The list of strategies is empty. Name at least one.")
    return specs


def _placed(spec: Spec) -> str:
    file = spec.source.file
    return spec.text(f"{file.path.parent.name}/{spec.source.name}" if file else None)


def _candidate_labels(spec: Spec, number: int) -> Iterator[str]:
    yield spec.source.name
    yield spec.text()
    yield _placed(spec)
    yield f"{_placed(spec)}#{number}"


def name_specs(specs: Sequence[Spec]) -> list[Spec]:
    """Gives each distinct SPEC without a label the shortest one that no other could claim."""
    distinct = list(dict.fromkeys(specs))
    labels = {number: spec.label for number, spec in enumerate(distinct) if spec.label}
    for label, count in Counter(labels.values()).items():
        if count > 1:
            raise InputError(f"Two different strategies have the label {label!r}. Rename one.")
    for choices in zip(
        *(_candidate_labels(spec, number) for number, spec in enumerate(distinct)), strict=True
    ):
        wanted = {number: choice for number, choice in enumerate(choices) if number not in labels}
        claims = Counter([*wanted.values(), *labels.values()])
        labels |= {number: choice for number, choice in wanted.items() if claims[choice] == 1}
        if len(labels) == len(distinct):
            break
    named = {spec: Spec(labels[number], spec.source, spec.settings) for number, spec in enumerate(distinct)}
    return [named[spec] for spec in specs]
