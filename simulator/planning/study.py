"""A study: what to play, and how much. Flags, study files and Python calls all become one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..engine.catalogue import built_in_names
from ..engine.errors import InputError, match_name
from ..engine.game import Game
from ..engine.options import Option, Value
from ..games import find_game
from .settings import Changes, Keys
from .specs import Loader, Spec, name_specs
from .values import at, parse_count, parse_seed, parse_text

Document = Mapping[str, Any]

DEFAULT_GAMES = 100_000
DEFAULT_MAX_GAMES = 10_000_000
YARDSTICK = "greedy"

PACE = (
    Option("seconds_per_turn", 0.0, "", 0, 3600),
    Option("seconds_per_round", 0.0, "", 0, 3600),
)
_SIMPLE = (
    Option("kind", "run", "", choices=("run", "compare", "tournament")),
    Option("seats", "balanced", "", choices=("balanced", "fixed")),
    Option("precision", 0.0, "", 0.001, 50),
    Option("until_decided", False, ""),
    Option("margin", 1.0, "", 0.001, 50),
    Option("target_minutes", 0.0, "", 0.1, 100_000),
    *PACE,
)
_PARSERS: dict[str, Callable[[object], object]] = {
    "name": lambda given: parse_text(given, "name"),
    "question": lambda given: parse_text(given, "question", 2000),
    "seed": parse_seed,
    "max_games": lambda given: parse_count(given, "max_games"),
    **{option.name: option.parse for option in _SIMPLE},
}
_SHARED_KEYS = ("strategies", "players", "games", "rules", "vary", "variants")
_STUDY_KEYS = ("game", *_PARSERS, *_SHARED_KEYS, "lineups")
_AMOUNT_KEYS = ("games", "precision", "until_decided")


@dataclass(frozen=True)
class Lineup:
    title: str
    specs: tuple[Spec, ...]
    rules: Changes  # may set `players` and traits too
    vary: Mapping[str, tuple[Value, ...]]
    variants: Mapping[str, Changes]
    games: int


@dataclass(frozen=True)
class Study:
    game: Game
    name: str
    seconds_per_turn: float
    seconds_per_round: float
    lineups: tuple[Lineup, ...] = ()
    question: str = ""
    kind: str = "run"
    seed: int = 0
    seats: str = "balanced"
    precision: float | None = None
    until_decided: bool = False
    margin: float = 1.0
    max_games: int = DEFAULT_MAX_GAMES
    target_minutes: float | None = None

    @property
    def stops_early(self) -> bool:
        return self.until_decided or self.precision is not None


def _known_keys(given: object, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputError("This must be a table of KEY = VALUE.")
    found: dict[str, Any] = {}
    for key, value in given.items():
        name = match_name(str(key), known, "key")
        if name in found:
            raise InputError(f"{name} is given twice. Keep one.")
        found[name] = value
    return found


def _parse_specs(given: object, loader: Loader) -> tuple[Spec, ...]:
    specs = []
    for item in given if isinstance(given, list | tuple) else [given]:
        if isinstance(item, str | Path):
            specs.append(loader.parse(str(item)))
        elif isinstance(item, Mapping) and len(entry := _known_keys(item, ("label", "strategy"))) == 2:
            specs.append(loader.parse(str(entry["strategy"]), parse_text(entry["label"], "A label")))
        else:
            raise InputError(f"A strategy is a name or the path of a file, such as 'greedy', not {item!r}.")
    if not specs:
        raise InputError("strategies is empty. Name at least one.")
    return tuple(name_specs(specs))


def _default_lineups(game: Game, kind: str) -> list[Document]:
    if kind == "tournament":
        return [{"strategies": built_in_names(game)}]
    if kind == "compare":
        return [{"strategies": [game.good_strategy]}, {"strategies": [game.good_strategy, YARDSTICK]}]
    return [{"strategies": [YARDSTICK]}]


@dataclass(frozen=True)
class _Layer:
    """Where some of a line-up's keys come from. A later layer overrides an earlier one."""

    place: str  # empty for flags and arguments
    keys: Document
    loader: Loader

    def read(self, key: str, parse: Callable[[Any], Any]) -> Any:
        with at(self.place and self.place + key):
            return parse(self.keys[key])


def _last(layers: list[_Layer], key: str) -> _Layer | None:
    return next((layer for layer in reversed(layers) if key in layer.keys), None)


def _settings(layers: list[_Layer], keys: Keys) -> tuple[Changes, dict[str, tuple[Value, ...]]]:
    rules: Changes = {}
    vary: dict[str, tuple[Value, ...]] = {}
    for layer in layers:
        fixed = layer.read("rules", keys.changes) if "rules" in layer.keys else {}
        if "players" in layer.keys:
            players = layer.read("players", keys.game.players.parse)
            if fixed.setdefault("players", players) != players:
                raise InputError(f"{layer.place}players is given twice. Keep one.")
        varied = layer.read("vary", keys.axes) if "vary" in layer.keys else {}
        for name in fixed.keys() & varied.keys():
            raise InputError(f"{layer.place}{name} is both set and varied. Keep one.")
        rules = {name: value for name, value in rules.items() if name not in varied} | fixed
        vary = {name: values for name, values in vary.items() if name not in fixed} | varied
    return rules, vary


def _lineup(layers: list[_Layer], game: Game) -> Lineup:
    holder = _last(layers, "strategies")
    assert holder is not None
    specs = holder.read("strategies", lambda given: _parse_specs(given, holder.loader))
    keys = Keys(game, specs)
    rules, vary = _settings(layers, keys)
    variants: dict[str, Changes] = {}
    for layer in layers:
        if "variants" in layer.keys:
            variants |= layer.read("variants", lambda given: keys.variants(given, "players" in rules | vary))
    counted, titled = _last(layers, "games"), _last(layers, "title")
    games = counted.read("games", parse_count) if counted else DEFAULT_GAMES
    keeps_title = titled and holder is not layers[-1]  # a title describes the file's own players
    title = titled.read("title", lambda given: parse_text(given, "title")) if titled and keeps_title else ""
    return Lineup(title, specs, rules, vary, variants, games)


def _check_amount(layers: list[_Layer], settings: dict[str, Any]) -> None:
    """Keeps the way of deciding how many games to play that was given last."""
    chosen: list[str] = []
    for layer in layers:
        given = [key for key in _AMOUNT_KEYS if key in layer.keys and settings.get(key) is not False]
        if len(given) > 1:
            raise InputError(f"{layer.place}{' and '.join(given)} each say how many games to play. Keep one.")
        chosen = given or chosen
    for key in {"precision", "until_decided"} - {*chosen}:
        settings.pop(key, None)
    # Flags may replace a file's way, and then what the file said about it no longer counts.
    latest = layers[1:] if any(key in layers[-1].keys for key in _AMOUNT_KEYS) else layers
    for key, needs in (("margin", ["until_decided"]), ("max_games", ["precision", "until_decided"])):
        holder = _last(latest, key)
        if holder and not {*needs} & {*chosen}:
            raise InputError(f"{holder.place}{key} applies only with {' or '.join(needs)}.")


def _lineup_layers(file: _Layer, flags: _Layer, study: Study) -> list[list[_Layer]]:
    listed = file.keys.get("lineups", [{}])
    if not isinstance(listed, list) or not listed:
        raise InputError(f"{file.place}lineups must be a list of tables. Start each with [[lineups]].")
    stacks = []
    for number, given in enumerate(listed):
        place = file.place and f"{file.place}lineups[{number}]"
        with at(place):
            own = _Layer(place and f"{place}.", _known_keys(given, ("title", *_SHARED_KEYS)), file.loader)
        if "games" in own.keys and study.stops_early and not {*_AMOUNT_KEYS} & {*flags.keys}:
            raise InputError(f"{own.place}games cannot go with precision or until_decided. Keep one.")
        defaults = (
            [{}] if _last([file, own, flags], "strategies") else _default_lineups(study.game, study.kind)
        )
        stacks += [[_Layer("", default, file.loader), file, own, flags] for default in defaults]
    return stacks


def parse_study(given: Document, file: Document | None = None, path: Path | None = None) -> Study:
    """`given` holds flags or arguments, less those that are None. They override `file`, read from `path`."""
    given = {key: value for key, value in given.items() if value is not None}
    with at(str(path or "")):
        from_file = _known_keys(file or {}, _STUDY_KEYS)
        if "game" not in given | from_file:
            raise InputError('It does not name its game. Add a line such as game = "skipbo".')
        game = find_game(str(from_file["game"])) if from_file else None
    game = game or find_game(str(given["game"]))
    layers = [
        _Layer(f"{path}: " if path else "", from_file, Loader(game, path.parent if path else Path())),
        _Layer("", given, Loader(game, Path())),
    ]
    settings = {
        key: layer.read(key, _PARSERS[key]) for layer in layers for key in _PARSERS if key in layer.keys
    }
    _check_amount(layers, settings)
    name = parse_text(path.stem, "A study's name") if path else game.name
    study = replace(Study(game, name, game.seconds_per_turn, game.seconds_per_round), **settings)
    lineups = [_lineup(stack, game) for stack in _lineup_layers(layers[0], layers[1], study)]
    distinct = tuple(lineup for number, lineup in enumerate(lineups) if lineup not in lineups[:number])
    if study.kind == "compare" and not any(lineup.variants for lineup in distinct):
        raise InputError(
            "There is nothing to compare. Add a variant, as in --variant short. "
            "`cardsim rules` lists the presets."
        )
    if study.kind == "tournament" and (len(distinct) > 1 or distinct[0].variants):
        raise InputError("A tournament has one line-up, and no variants.")
    return replace(study, lineups=distinct)
