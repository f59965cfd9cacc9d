"""A SPEC: `name`, `file.py` or `file.py::name`, with an optional `LABEL=` and `:param=value,...`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..engine.catalogue import installed_names, installed_strategy
from ..engine.errors import InputError, match_name
from ..engine.fingerprint import fingerprint
from ..engine.game import Game
from ..engine.options import Option, Value, show, split_list
from ..engine.strategy import Strategy
from ..engine.user_files import UserFile, load_file
from .values import parse_pairs, parse_text

_SOURCE = re.compile(r"(?:(.+?\.py)(?:::(\w+))?|([^:]+))(?::([^/\\]*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, eq=False)
class Source:
    """A strategy, and where it came from."""

    name: str
    strategy: Strategy
    file: UserFile | None = None
    typed: str | None = None  # a file as the user named it

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.strategy.original)

    @property
    def options(self) -> dict[str, Option]:
        return {option.name: option for option in (*self.strategy.options, *self.strategy.game.traits)}


@dataclass(frozen=True)
class Spec:
    label: str  # empty until `name_specs` chooses one
    source: Source
    settings: Mapping[str, Value]  # the parameters and traits that were given

    def text(self, source: str | None = None) -> str:
        settings = ",".join(f"{name}={show(value)}" for name, value in self.settings.items())
        return (source or self.source.name) + (f":{settings}" if settings else "")


class Loader:
    """Loads each strategy of a study once. Relative paths start from `folder`."""

    def __init__(self, game: Game, folder: Path) -> None:
        self.game, self.folder = game, folder
        self._sources: dict[object, Source] = {}

    def _path(self, file: str) -> Path:
        return self.folder / Path(file).expanduser()

    def installed(self, name: str) -> Source:
        if "/" in name or "." in name:
            raise InputError(f"{name!r} is not a strategy's name, and a strategy file must end in .py.")
        name = match_name(name.strip(), installed_names(self.game), f"{self.game.title} strategy")
        return self._sources.setdefault(name, Source(name, installed_strategy(self.game, name)))

    def _file(self, file: str, function: str | None) -> Source:
        path = self._path(file)
        key = (path.resolve(), function)
        if key not in self._sources:
            loaded = load_file(self.game, path, function)
            name = parse_text(loaded.attribute if function else path.stem, "A strategy's name")
            self._sources[key] = Source(
                name, loaded.strategy, loaded, f"{file}::{function}" if function else file
            )
        return self._sources[key]

    def _split_label(self, text: str) -> tuple[str, str]:
        label, equals, rest = text.partition("=")
        whole = _SOURCE.fullmatch(text)
        is_file = bool(whole and whole[1] and self._path(whole[1]).is_file())
        if not equals or ":" in label or is_file:
            return "", text
        return parse_text(label, "A label"), rest.strip()

    def parse(self, text: str, label: str = "") -> Spec:
        own_label, rest = self._split_label(text.strip())
        found = _SOURCE.fullmatch(rest)
        if not found:
            raise InputError(f"{text!r} is not a strategy. Write [LABEL=]NAME[:param=value,...].")
        file, function, name, settings = found.groups()
        source = self._file(file, function) if file else self.installed(name)
        parsed: dict[str, Value] = {}
        for key, value in parse_pairs(split_list(settings or ""), "greedy:slip=0.1").items():
            option = source.options[match_name(key, source.options, f"parameter of {source.name}")]
            if option.name in parsed:
                raise InputError(f"{option.name} is given twice in {text!r}. Keep one.")
            parsed[option.name] = option.parse(value)
        return Spec(label or own_label, source, parsed)


def _candidate_labels(spec: Spec, number: int) -> list[str]:
    file = spec.source.file
    placed = f"{file.path.parent.name}/{spec.source.name}" if file else spec.source.name
    return [spec.source.name, spec.text(), spec.text(placed), f"{spec.text(placed)}#{number}"]


def name_specs(specs: Sequence[Spec]) -> list[Spec]:
    """Gives each distinct SPEC without a label the shortest one that no other could claim."""
    distinct = [spec for number, spec in enumerate(specs) if spec not in specs[:number]]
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
    return [replace(spec, label=labels[distinct.index(spec)]) for spec in specs]
