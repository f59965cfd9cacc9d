"""All that a design asks: from flags or a call, and again from its folder."""

import hashlib
import json
import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

from reports.model import RatioMeasure
from reports.stats.design import BY_SIZE, OF_CONTESTS, OF_RIVALS, Aim, Gauge, Want, gauges

from ..core.errors import InputError, find_name, log, match_name
from ..core.options import Option, show
from ..players.learner.strategy import Learner
from ..runs.execute.sizing import moves_in_a_game, rounded_down
from ..runs.read.describe import own_measures
from ..runs.store.folder import DESIGN, read_record
from ..studies.files import read_study
from ..studies.plan import Plan, make_plan
from ..studies.settings import Changes
from ..studies.specs import Loader, name_specs, parse_specs
from ..studies.study import PACE, Lineup, Study, parse_study, usual_players
from ..studies.tables import Table
from ..studies.values import MAX_NAME, as_list, parse_count, refuse_over
from ..system.files import read_json
from ..system.quoting import command_line
from .space import Axes, Space, default_axes, given_axes, space_of

DEFAULT_BUDGET = 600_000
LEAST_BUDGET = 2_000
MAX_WANTS = 20
_LEARNERS_MOVES = 30_000_000  # in a whole design
_LEARNED_TABLES = 96
_WANT = re.compile(r"([^<>=]+)(?:([<>])([^<>=]+)|=([^<>=]+?)\.\.([^<>=]+))")
_BOUND = Option("bound", 0.0, "", -1e9, 1e9)
_FORMS = "Write MEASURE=A..B, 'MEASURE<X' or 'MEASURE>X', as in minutes=25..35 or 'stalls<1'."


@dataclass
class Question:
    study: Study  # its first line-up gives every figure, but a second gives those of skill
    axes: Axes
    aim: Aim
    budget: int
    usual_minutes: float | None
    # As they were typed, since a resumed design has only the copies: the game, and each strategy's source.
    game_words: tuple[str, ...]
    source_words: Mapping[str, str]

    @cached_property
    def candidates(self) -> tuple[Space, list[Table]]:
        return space_of(self.study, self.axes)

    @cached_property
    def learned(self) -> tuple[Table, ...]:
        """The tables on which a learner trains. The options are features, so it plays the others too."""
        dice = random.Random(0)
        return (*sorted(self.candidates[1], key=lambda _: dice.random())[:_LEARNED_TABLES],)

    @cached_property
    def gauges(self) -> dict[str, Gauge]:
        """Less any whose unit depends on what is varied, as its figures could not be compared."""
        game = self.study.game
        base = {one.name: one.default for one in game.options} | self.study.lineups[0].rules
        base |= {key: values[0] for key, values in self.axes.items()}
        settings = (base | {key: value} for key, values in self.axes.items() for value in values)
        found = {(one.key, one.unit): one for rules in settings for one in game.measures(rules)}
        units = Counter(key for key, _ in found)
        measures = (RatioMeasure(**vars(one)) for one in found.values() if units[one.key] == 1)
        return gauges(measures, *own_measures(game), game.together)

    def to_json(self, fingerprint: str) -> bytes:
        """`fingerprint` is that of the run of the usual rules, which stands for the game and the players."""
        data = {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "study"}
        data |= {"run": fingerprint, "pace": [float(getattr(self.study, one.name)) for one in PACE]}
        data["aim"] = vars(self.aim) | {"wants": [[*map(str, vars(one).values())] for one in self.aim.wants]}
        return json.dumps(data | {"checksum": digest(data)}).encode()

    def command(self, study: Study, table: Table) -> str:
        """What plays this table, at the pace of `study`."""
        game, words = study.game, ["cardsim", "run", *self.game_words, "--players", str(table.players)]
        entrants = {one.label: one for one in table.entrants}
        for spec in study.lineups[0].specs:
            is_named = spec.label != spec.source.name and not {*spec.label} & {*":="}
            text = self.source_words[spec.label] + entrants[spec.label].spec.removeprefix(spec.source.name)
            words += ["-s", f"{spec.label}={text}" if is_named else text]
        for option in game.options:
            if table.rules[option.name] != option.default_for(table.players):
                words += ["--rule", f"{option.name}={show(table.rules[option.name])}"]
        for name in ("seconds_per_turn", "seconds_per_round"):
            if getattr(study, name) != getattr(game, name):
                words += [f"--{name.replace('_', '-')}", show(getattr(study, name))]
        return command_line(words)


def digest(data: Mapping[str, Any]) -> str:
    """It is the same wherever the user's files lie."""
    asked = {key: value for key, value in data.items() if not key.endswith(("_words", "checksum"))}
    return hashlib.sha256(json.dumps(asked).encode()).hexdigest()


def at_setting(lineup: Lineup, chosen: Mapping[str, Any], games: int) -> Lineup:
    return replace(lineup, vary={key: (value,) for key, value in chosen.items()}, games=games)


def plan_of(study: Study, lineups: list[Lineup], name: str, seed: int) -> Plan:
    """Games are rounded down to whole deals, so that the budget holds."""
    plan, lineups = make_plan(replace(study, lineups=tuple(lineups), name=name, seed=seed)), [*lineups]
    for table in plan.tables:
        lineup, seatings = lineups[table.lineup], len(table.seatings)
        lineups[table.lineup] = replace(lineup, games=max(lineup.games // seatings, 1) * seatings)
    return make_plan(replace(plan.study, lineups=tuple(lineups)))


def _bound(text: str, gauge: Gauge) -> float:
    number = text.strip().removesuffix("%" if gauge.is_rate else "")
    return float(str(replace(_BOUND, name=f"A bound on {gauge.key}").parse(number)))


def _measure(name: str, gauges: Mapping[str, Gauge]) -> str:
    if "win_rate" in gauges and find_name(name, OF_CONTESTS):
        raise InputError(f"All play this game together, so it has no {name}. Ask for win_rate=40..60, say.")
    return match_name(name, gauges, "measure")


def _want(text: object, gauges: Mapping[str, Gauge]) -> Want:
    found = isinstance(text, str) and len(text) <= MAX_NAME and _WANT.fullmatch(text)
    if not found:
        raise InputError(f"{str(text)[:80]!r} is not a want. {_FORMS} A shell needs the quotes.")
    name, sign, bound, low, high = found.groups()
    gauge = gauges[_measure(name.strip(), gauges)]
    if sign:
        want = Want(gauge.key, **{"high" if sign == "<" else "low": _bound(bound, gauge)})
    else:
        want = Want(gauge.key, _bound(low, gauge), _bound(high, gauge))
    if want.low >= want.high:
        raise InputError(
            f"{text!r} must run from a lower number to a higher, since a figure has an interval."
        )
    if gauge.key in BY_SIZE and want.high <= 0:
        raise InputError(
            f"{gauge.key} is judged by its size, so {text!r} cannot be met. Try '{gauge.key}<2'."
        )
    if gauge.key in ("minutes", "turns", "stalls") and want.high <= 0:
        raise InputError(f"{text!r} cannot be met. Give a bound above 0.")
    if gauge.unit == "%" and want.low >= 100:
        raise InputError(f"{gauge.key} is in percent, so {text!r} cannot be met.")
    return want


def parse_aim(wants: object, most: object, least: object, gauges: Mapping[str, Gauge]) -> Aim:
    """`--want`, `--most` and `--least`, as users type them."""
    listed = list(wants) if isinstance(wants, Sequence) and not isinstance(wants, str) else [wants]
    refuse_over(len(listed), MAX_WANTS, "wants")
    parsed = tuple(dict.fromkeys(_want(text, gauges) for text in listed if text is not None))
    for key in {want.measure for want in parsed}:
        same = [want for want in parsed if want.measure == key]
        if max(want.low for want in same) >= min(want.high for want in same):
            raise InputError(f"The wants on {key} leave no room between them.")
    if most is not None and least is not None:
        raise InputError("--most and --least each say how to rank. Keep one.")
    goal = least if most is None else most
    if goal is None and not parsed:
        raise InputError("Say what you want, as in --want minutes=25..35 or --most skill.")
    ranked = None if goal is None else _measure(str(goal).strip(), gauges)
    return Aim(parsed, ranked, -1 if most is None else 1)


def _with_usual_players(study: Study) -> Study:
    loader = Loader(study.game, Path())
    specs = (tuple(name_specs(parse_specs(names, loader))) for names in usual_players(study))
    return replace(study, lineups=tuple(replace(study.lineups[0], specs=one) for one in specs))


def ask(given: Mapping[str, Any]) -> Question:
    """`given` holds the arguments of `design`. Those that a study has too are under a study's names."""
    given = dict(given)
    wants, most, least, vary = (given.pop(key, None) for key in ("want", "most", "least", "vary"))
    asked = given.pop("budget", None)
    budget = DEFAULT_BUDGET if asked is None else parse_count(asked, "budget")
    if budget < LEAST_BUDGET:
        raise InputError(f"A design needs a budget of at least {LEAST_BUDGET:,} games.")
    study = parse_study(given)
    # The pace is set once, from the usual rules, and every part is then played at it.
    minutes, study = study.usual_minutes, replace(study, usual_minutes=None)
    if given.get("strategies") is None:
        study = _with_usual_players(study)
    game, lineup = study.game, study.lineups[0]
    if any(measure.key == "even" for measure in game.own_measures):
        raise InputError("A design uses the name 'even' for a measure of its own. Rename yours.")
    evens = any(str(one).strip().lower().startswith("even") for one in (least, *as_list(wants)))
    axes = given_axes(game, lineup, vary) if vary else default_axes(game, lineup, evens)
    for key in (key for key in (*axes, *lineup.rules) if "." in key and given.get("strategies") is None):
        raise InputError(f"{key} belongs to one player, so name the players, with -s.")
    words = {spec.label: spec.source.typed or spec.source.name for spec in lineup.specs}
    words |= {spec.label: f"<{spec.source.name}>" for spec in lineup.specs if spec.source.is_object}
    question = Question(study, axes, Aim(()), budget, minutes, tuple(game.words), words)
    question.aim = parse_aim(wants, most, least, question.gauges)
    if {*question.aim.measures} & {*OF_RIVALS} and len({*study.lineups[-1].specs}) < 2:
        raise InputError("Skill needs a better player and a weaker one. Name both with -s, the better first.")
    if asked is None and any(isinstance(spec.source.strategy, Learner) for spec in lineup.specs):
        moves = moves_in_a_game(Plan(study, (), question.learned, ()))
        question.budget = min(max(rounded_down(_LEARNERS_MOVES / moves), LEAST_BUDGET), budget)
    slow = [
        spec.label for spec in lineup.specs if spec.source.strategy.is_python or spec.source.strategy.imagines
    ]
    if slow and question.budget == DEFAULT_BUDGET:
        log.info(f"{slow[0]} is slow, and is to play {budget:,} games. A smaller --budget is quicker.")
    return question


class _StoredAim(TypedDict):
    wants: list[tuple[str, str, str]]
    goal: str | None
    sign: int


class _Stored(TypedDict):
    axes: Axes
    aim: _StoredAim
    budget: int
    usual_minutes: float | None
    game_words: tuple[str, ...]
    source_words: dict[str, str]
    checksum: str


def asked_in(folder: Path) -> Question:
    """This runs the files that the folder holds."""
    read_record(folder)
    data = read_json(folder / DESIGN, _Stored, "Start a new design.")
    edited = InputError(f"{folder / DESIGN} is damaged or has been edited. Start a new design.")
    if data["checksum"] != digest(data):
        raise edited
    study = read_study(folder / "study.toml", {})
    if {spec.label for spec in study.lineups[0].specs} - data["source_words"].keys():
        raise edited
    wants = tuple(Want(key, float(low), float(high)) for key, low, high in data["aim"]["wants"])
    return Question(
        replace(study, lineups=tuple(replace(lineup, vary={}) for lineup in study.lineups)),
        data["axes"],
        Aim(wants, data["aim"]["goal"], data["aim"]["sign"]),
        data["budget"],
        data["usual_minutes"],
        data["game_words"],
        data["source_words"],
    )


def for_everyone(lineup: Lineup, table: Table) -> Changes:
    """A table's settings, less those of single players."""
    settings = {**lineup.rules, **table.varied, "players": table.players}
    return {key: value for key, value in settings.items() if "." not in key}
