"""A study: what to play, and how much. Flags, study files and Python calls all become one."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError, StrategyError, find_name
from ..core.game import Game
from ..core.options import Option, Value
from ..loading.strategies import LEARNER, YARDSTICK, built_in_names
from ..players.learner.strategy import Learner
from .games import bound, game_named, located
from .settings import Changes, Keys
from .specs import Loader, Spec, name_specs, parse_specs
from .tables import Table
from .values import (
    MAX_ITEMS,
    MAX_TABLES,
    as_list,
    at,
    count_items,
    known_keys,
    parse_count,
    parse_seed,
    parse_text,
    refuse_over,
    refuse_tables,
)

Document = Mapping[str, Any]

DEFAULT_GAMES = 100_000
DEFAULT_MAX_GAMES = 10_000_000
ALL_BUILT_INS = "all"
TRAININGS = 4  # of a learner: the fewest from which to judge how much they differ
USUAL_EFFORT = 0.5  # of each, where nobody asked for a learner
_SLOPPY_SLIP = 0.1

PACE = (
    Option("seconds_per_turn", 0.0, "", 0, 3600),
    Option("seconds_per_round", 0.0, "", 0, 3600),
)
USUAL_MINUTES = Option("usual_minutes", 0.0, "", 0.1, 100_000)
_EFFORT = Option("effort", USUAL_EFFORT, "", 0, 1000)
_SIMPLE = (
    Option("kind", "run", "", choices=("run", "compare", "tournament")),
    Option("seats", "balanced", "", choices=("balanced", "fixed")),
    Option("precision", 0.0, "", 0.001, 50),
    Option("until_decided", False, ""),
    Option("exploits", False, ""),
    Option("margin", 1.0, "", 0.001, 50),
    Option("target_minutes", 0.0, "", 0.1, 100_000),
    *PACE,
    USUAL_MINUTES,
    _EFFORT,
)
_IN_PAYOFFS = [Option(name, 0.0, "", 1e-9, 1e7) for name in ("precision", "margin")]
_PARSERS: dict[str, Callable[[object], object]] = {
    "name": lambda given: parse_text(given, "name"),
    "question": lambda given: parse_text(given, "question", 2000),
    "seed": parse_seed,
    "max_games": lambda given: parse_count(given, "max_games"),
    **{option.name: option.parse for option in _SIMPLE},
}
_SHARED_KEYS = ("strategies", "against", "players", "games", "rules", "vary", "variants")
_STUDY_KEYS = ("game", "with", *_PARSERS, *_SHARED_KEYS, "lineups")
_AMOUNT_KEYS = ("games", "precision", "until_decided")


@dataclass(frozen=True)
class Lineup:
    title: str
    specs: tuple[Spec, ...]
    rules: Changes  # may set `players` and traits too
    vary: Mapping[str, tuple[Value, ...]]
    variants: Mapping[str, Changes]
    games: int
    against: int = 0  # how many of the specs, at the end, are a tournament's field and do not meet each other
    needs_sizing: bool = False  # nobody chose its players or its games, so it may get fewer

    def __hash__(self) -> int:
        variants = frozenset((name, frozenset(changes.items())) for name, changes in self.variants.items())
        settings = frozenset(self.rules.items()), frozenset(self.vary.items())
        return hash((self.title, self.specs, settings, variants, self.games))

    @property
    def settings(self) -> int:
        """How many combinations of what is varied and variants there are."""
        return math.prod(map(len, self.vary.values())) * (1 + len(self.variants))


@dataclass(frozen=True, kw_only=True)
class Study:
    """Its fields, but the last two, are the keys of the study file that a run keeps."""

    name: str
    question: str | None = None
    game: Game
    kind: str = "run"
    seed: int = 0
    seats: str = "balanced"
    precision: float | None = None
    until_decided: bool = False
    margin: float | None = 1.0  # a payoff's depends on its spread, unless it is given
    max_games: int = DEFAULT_MAX_GAMES
    seconds_per_turn: float
    seconds_per_round: float
    usual_minutes: float | None = None  # stretches the pace, so that the usual game takes this long
    target_minutes: float | None = None
    exploits: bool = False  # whether to check the variants for them
    effort: float | None = None  # of each learner whose SPEC gives none. At 0, none is seated unasked
    lineups: tuple[Lineup, ...] = ()
    unloadable: Mapping[str, str] = field(default_factory=dict)  # a tournament's entrants, with their faults
    learned: tuple[Table, ...] = ()  # what its learners are to learn, if more than its own tables

    @property
    def stops_early(self) -> bool:
        return self.until_decided or self.precision is not None


def sets_seconds(given: Document) -> bool:
    """Whether flags set the pace in seconds, which replaces the usual minutes of a file or a run."""
    seconds = [option.name for option in PACE if option.name in given]
    if seconds and USUAL_MINUTES.name in given:
        raise InputError(f"usual_minutes and {seconds[0]} each set the pace. Keep one.")
    return bool(seconds)


def refuse_unloadable(faults: Mapping[str, str]) -> None:
    if faults:
        raise StrategyError("\n".join(faults.values()))


def yardstick(game: Game) -> str:
    """Whom a strategy is measured against, if nobody is named."""
    return YARDSTICK if YARDSTICK in built_in_names(game) else game.good_strategy


def _parse_field(given: object, loader: Loader) -> list[Spec]:
    items: list[object] = []
    for item in as_list(given):
        everyone = isinstance(item, str) and find_name(item, [ALL_BUILT_INS])
        items += built_in_names(loader.game) if everyone else [item]
    return parse_specs(items, loader)


def preset_effort() -> float | None:
    """What the user has set for every command, if anything."""
    given = os.environ.get(name := "CARDSIM_EFFORT")
    return float(str(replace(_EFFORT, name=name).parse(given))) if given else None


def needs_learner(game: Game) -> bool:
    """No built-in was made for a user's rules. A game's own strategy may have taken the name."""
    return bool(game.house_options or game.file) and LEARNER not in game.strategies


def _built_in_players(game: Game) -> list[list[str]]:
    """Good players among themselves, and one of them among weaker ones."""
    good, names = game.good_strategy, built_in_names(game)
    weaker = [name for name in (YARDSTICK, "random") if name in names and name != good]
    return [[good], *([good, name] for name in weaker[:1] if not game.together)]


def usual_players(study: Study) -> list[list[str]]:
    """The same, but learners where no built-in knows the rules. So the weaker player must know them too."""
    game = study.game
    if not needs_learner(game) or study.effort == 0:
        return _built_in_players(game)
    good = f"{LEARNER}:effort={study.effort or USUAL_EFFORT},trainings={TRAININGS}"
    rivals = [f"{LEARNER}={good}", f"sloppy={good},slip={_SLOPPY_SLIP}"]
    return [[good]] if game.together else [[good], rivals]


def _default_players(study: Study) -> Sequence[Sequence[str]]:
    """Those of each line-up."""
    if study.kind == "tournament":
        return [built_in_names(study.game)]
    usual, has_strategy = usual_players(study), yardstick(study.game) != "random"
    if study.kind != "compare":
        return [[yardstick(study.game)]] if has_strategy else usual[:1]
    # Beside learners, the game's good player shows whether a finding depends on who plays.
    good = [study.game.good_strategy]
    return [*usual, good] if has_strategy and good not in usual else usual


@dataclass(frozen=True)
class _Layer:
    """Where some of a line-up's keys come from. A later layer overrides an earlier one."""

    place: str  # empty for flags and arguments
    keys: Document
    loader: Loader
    _read: dict[object, Any] = field(default_factory=dict)

    def read(self, key: str, parse: Callable[[Any], Any], context: object = None) -> Any:
        """What line-ups share is parsed once for each `context`: all else that `parse` depends on."""
        if (key, context) not in self._read:
            with at(self.place and self.place + key):
                self._read[key, context] = parse(self.keys[key])
        return self._read[key, context]


def _last(layers: list[_Layer], key: str) -> _Layer | None:
    return next((layer for layer in reversed(layers) if key in layer.keys), None)


def _settings(layers: list[_Layer], keys: Keys) -> tuple[Changes, dict[str, tuple[Value, ...]]]:
    rules: Changes = {}
    vary: dict[str, tuple[Value, ...]] = {}
    for layer in layers:
        fixed = dict(layer.read("rules", keys.changes, keys.names)) if "rules" in layer.keys else {}
        if "players" in layer.keys:
            players = layer.read("players", keys.game.players.parse)
            if fixed.setdefault("players", players) != players:
                raise InputError(f"{layer.place}players is given twice. Keep one.")
        varied = layer.read("vary", keys.axes, keys.names) if "vary" in layer.keys else {}
        for name in fixed.keys() & varied.keys():
            raise InputError(f"{layer.place}{name} is both set and varied. Keep one.")
        rules = {name: value for name, value in rules.items() if name not in varied} | fixed
        vary = {name: values for name, values in vary.items() if name not in fixed} | varied
    return rules, vary


def _with_effort(spec: Spec, effort: float | None) -> Spec:
    is_open = effort and isinstance(spec.source.strategy, Learner) and "effort" in spec.source.options
    return replace(spec, settings={"effort": effort or 0, **spec.settings}) if is_open else spec


def _lineup_specs(layers: list[_Layer], effort: float | None) -> tuple[tuple[Spec, ...], int]:
    """The strategies and then the field, and the size of the field."""
    holder, rivals = _last(layers, "strategies"), _last(layers, "against")
    assert holder is not None
    specs = holder.read("strategies", lambda given: parse_specs(given, holder.loader))
    others = rivals.read("against", lambda given: _parse_field(given, rivals.loader)) if rivals else []
    if rivals and holder is layers[0]:
        raise InputError(f"{rivals.place}against needs a newcomer. Name one with -s, or in strategies.")
    newcomers = set(specs)
    others = [spec for spec in dict.fromkeys(others) if spec not in newcomers]
    with at(holder.place and f"{holder.place}strategies"):
        return tuple(_with_effort(one, effort) for one in name_specs([*specs, *others])), len(others)


def _lineup(layers: list[_Layer], study: Study) -> Lineup:
    game = study.game
    specs, against = _lineup_specs(layers, study.effort)
    keys = Keys(game, specs)
    rules, vary = _settings(layers, keys)
    variants: dict[str, Changes] = {}
    fixed = "players" in rules | vary
    for layer in layers:
        if "variants" in layer.keys:
            variants |= layer.read("variants", lambda given: keys.variants(given, fixed), (keys.names, fixed))
    counted, titled = _last(layers, "games"), _last(layers, "title")
    games = counted.read("games", parse_count) if counted else DEFAULT_GAMES
    keeps_title = "strategies" not in layers[-1].keys  # a title describes the file's own players
    title = titled.read("title", lambda given: parse_text(given, "title")) if titled and keeps_title else ""
    is_default = _last(layers, "strategies") is layers[0]
    needs_sizing = is_default and not (counted or study.stops_early)
    return Lineup(title, specs, rules, vary, variants, games, against, needs_sizing)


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
    with at(file.place.removesuffix(": ")):
        refuse_over(len(listed), MAX_TABLES, "line-ups")
        shared = sum(
            count_items(one.keys[key]) for one in (file, flags) for key in _SHARED_KEYS if key in one.keys
        )
        refuse_over(
            len(listed) * shared + count_items(listed),
            MAX_ITEMS,
            "strategies, settings and values, counting the shared ones for each line-up",
        )
    stacks = []
    for number, given in enumerate(listed):
        place = file.place and f"{file.place}lineups[{number}]"
        with at(place):
            own = _Layer(place and f"{place}.", known_keys(given, ("title", *_SHARED_KEYS)), file.loader)
        if "games" in own.keys and study.stops_early and not {*_AMOUNT_KEYS} & {*flags.keys}:
            raise InputError(f"{own.place}games cannot go with precision or until_decided. Keep one.")
        if (rivals := _last([file, own, flags], "against")) and study.kind != "tournament":
            raise InputError(f'{rivals.place}against applies only with kind = "tournament".')
        is_named = _last([file, own, flags], "strategies")
        for players in [()] if is_named else _default_players(study):
            stacks.append([_Layer("", {"strategies": players}, file.loader), file, own, flags])
    return stacks


def _distinct(lineups: Iterable[Lineup]) -> tuple[Lineup, ...]:
    """Stops reading line-ups once they have too many tables."""
    kept: dict[Lineup, None] = {}
    tables = 0
    for lineup in lineups:
        if lineup not in kept:
            kept[lineup] = None
            refuse_tables(tables := tables + lineup.settings, exact=False)
    return tuple(kept)


def _alone(lineup: Lineup, spec: Spec) -> Lineup:
    """With that strategy in every seat, and without the settings of the others."""

    def own(settings: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if key.rpartition(".")[0] in ("", spec.label)}

    return Lineup("", (spec,), own(lineup.rules), own(lineup.vary), {}, lineup.games)


def parse_study(given: Document, file: Document | None = None, path: Path | None = None) -> Study:
    """`given` holds flags or arguments, less those that are None. They override `file`, read from `path`."""
    given = {key: value for key, value in given.items() if value is not None}
    with at(str(path or "")):
        from_file = known_keys(file or {}, _STUDY_KEYS)
        if "game" not in given | from_file:
            raise InputError('It does not name its game. Add a line such as game = "skipbo".')
        folder = path.parent if path else Path()
        base = game_named(from_file["game"], folder) if from_file else None
        files = located(from_file.get("with"), folder)
    game = bound(base or game_named(given["game"]), files + located(given.get("with")))
    loader = Loader(game, Path())
    layers = [
        _Layer(f"{path}: " if path else "", from_file, loader.within(path.parent) if path else loader),
        _Layer("", given, loader),
    ]
    parsers = _PARSERS | {option.name: option.parse for option in _IN_PAYOFFS if game.has_payoff}
    settings = {
        key: layer.read(key, parsers[key]) for layer in layers for key in parsers if key in layer.keys
    }
    _check_amount(layers, settings)
    if needs_learner(game):
        settings.setdefault("effort", preset_effort())
    if sets_seconds(given):
        settings.pop(USUAL_MINUTES.name, None)
    name = parse_text(path.stem, "A study's name") if path else game.name
    pace = {option.name: getattr(game, option.name) for option in PACE}
    study = replace(Study(name=name, game=game, margin=None if game.has_payoff else 1.0, **pace), **settings)
    for layer in layers:
        layer.loader.goes_on = study.kind == "tournament" and not game.together
    try:
        distinct = _distinct(_lineup(stack, study) for stack in _lineup_layers(layers[0], layers[1], study))
    except InputError:
        refuse_unloadable(loader.faults)  # the likely cause
        raise
    if study.kind == "compare" and not any(lineup.variants for lineup in distinct):
        raise InputError(
            "There is nothing to compare. Add a variant, as in --variant short. "
            "`cardsim rules` lists the presets."
        )
    if study.exploits and not any(lineup.variants for lineup in distinct):
        raise InputError("exploits checks variants for cheap tricks, and this study has no variants.")
    if study.kind == "tournament" and (len(distinct) > 1 or distinct[0].variants):
        raise InputError("A tournament has one line-up, and no variants.")
    if study.kind == "tournament" and game.together:  # nobody beats anybody, so the teams' results are ranked
        teams = (_alone(distinct[0], spec) for spec in distinct[0].specs)
        return replace(study, kind="run", lineups=_distinct(teams))
    return replace(study, lineups=distinct, unloadable=loader.faults)
