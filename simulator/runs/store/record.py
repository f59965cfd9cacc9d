"""`study.json`: all that a run is, as plain data, so that reading a run loads no strategy."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.metadata import version
from typing import Any, NotRequired, TypedDict, TypeVar

import numpy as np

from reports import model
from reports.words.text import listed

from ...core.game import Description, Game
from ...core.hook_files import HookFile, OwnMeasure
from ...core.options import Option, Value, worded
from ...games import find_game
from ...players.fingerprint import Contents, frozen_form, plain_digest
from ...studies.files import study_document
from ...studies.plan import Plan
from ...studies.specs import Source
from ...studies.study import PACE, USUAL_MINUTES
from ...studies.tables import Table, usual_tables
from ...system.files import safe_name, shaped
from ...user_rules.attach import file_identity
from ...user_rules.turns import COMMON, built_in_part, measures_of, sides_of

_LETTERS = 3  # enough to tell that a value differs, and too few to give a secret away
_FILES = "files"
_MOST_NAMED = 5
_CAUSE = "Functions such as np.exp give other last digits on another processor or version of NumPy"
_CURE = (
    "Work such a value out once, save it to a file beside the strategy with np.save, and read it with np.load"
)
FORMAT = 4
_KEYS = {"hook_files": "books"}  # in the JSON
# These say nothing of the games, so they may be edited.
_FREE_KEYS = ("name", "question", "seconds_per_turn", "seconds_per_round", "usual_minutes", "target_minutes")
_SAVED_COPY = re.compile(r"(strategies|rules)/[\w-]+/[^/\\]*[^/\\.]")


_Setting = tuple[str, Value, str]  # a name, its default and its help


def _outside_values(source: Source) -> dict[str, list[object]]:
    found = defaultdict(list)
    for name, value in Contents([source.strategy.original], by_version=True).values:
        if frozen_form(value) is not None and not callable(value):
            found[name].append(value)
    return found


def ingredients(source: Source) -> dict[str, str]:
    """The parts of its fingerprint: a digest of its files, and of each value that its functions read."""
    values = {name: repr(frozen_form(found)).encode() for name, found in _outside_values(source).items()}
    digests = {name: plain_digest(text)[:_LETTERS] for name, text in values.items()}
    return {_FILES: source.file.data.digest[:16]} | digests if source.file else {}


def _has_fractions(value: object) -> bool:
    if isinstance(value, tuple | list):
        return any(map(_has_fractions, value))
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind in "fc")


def other_values(before: Mapping[str, str], source: Source, machines: str) -> str:
    """Why a fingerprint differs though no file does. Empty if a file differs."""
    now = ingredients(source)
    if not before or before.get(_FILES) != now.get(_FILES):
        return ""
    names = [name for name in before.keys() | now.keys() if before.get(name) != now.get(name)]
    named = listed(sorted(names), _MOST_NAMED) or "A starting value of its Memory"
    what = f"{named} {'differ' if names[1:] else 'differs'}"
    values = _outside_values(source)
    rounded = not names or any(_has_fractions(values.get(name)) for name in names)
    cause = _CAUSE if rounded else "It may come from the environment"
    return f"{what} between {machines}, though the strategy's files are the same. {cause}. {_CURE}."


class Outline(TypedDict):
    """What a run keeps of users' games and rules: enough to read its log without running their code."""

    base: str
    name: str
    title: str
    fewest_players: NotRequired[int]
    most_players: int
    teams: NotRequired[int]  # of a user's game: 0 if each plays alone, and 1 if all play together
    has_payoff: NotRequired[bool]
    options: list[_Setting]
    traits: list[_Setting]
    phrases: NotRequired[dict[str, Mapping[str, str]]]
    measures: list[OwnMeasure]
    house_options: Mapping[str, tuple[str, ...]]
    logs_first_to_move: NotRequired[bool]
    has_standings: bool


@dataclass(frozen=True)
class FileRecord:
    name: str
    fingerprint: str
    file: str | None  # the saved copy, from the run folder; None for an installed game
    is_game: bool


@dataclass(frozen=True)
class StrategyRecord:
    name: str
    fingerprint: str
    file: str | None  # the saved copy, from the run folder
    function: str | None

    @property
    def is_object(self) -> bool:
        """Whether it was given in Python, and so could not be saved."""
        return self.file is None and self.function is not None

    @property
    def source(self) -> str:
        if self.is_object:
            return f"<{self.name}>"
        return f"{self.file}::{self.function}" if self.function else self.file or self.name


Saved = TypeVar("Saved", StrategyRecord, FileRecord)


@dataclass(frozen=True)
class Record:
    program_version: str
    game_version: int
    command: str  # empty if the run was not started from the command line
    study: Mapping[str, Any]  # as a study file would have it
    strategies: tuple[StrategyRecord, ...]
    tables: tuple[Table, ...]
    skipped: tuple[model.Skipped, ...]
    fingerprint: str = ""
    ingredients: tuple[Mapping[str, str], ...] = ()  # of each strategy file
    hook_files: tuple[FileRecord, ...] = ()
    outline: Outline | None = None  # with any of those
    format: int = FORMAT

    @property
    def is_comparable(self) -> bool:
        """Whether its fingerprints of code are made as ours are. If not, only its games can tell."""
        return self.format >= 3

    @cached_property
    def game(self) -> Description:
        """For reading the run. `saved_game` gives one that plays."""
        return outlined(self.outline) if self.outline else find_game(self.study["game"]).description()

    @property
    def built_in_game(self) -> str:
        """Empty for a user's own."""
        return str(self.outline["base"] if self.outline else self.study["game"])

    @property
    def saved_files(self) -> list[str | None]:
        """The copy of each strategy and then of each game file or rule file, if it has one."""
        return [*(one.file for one in self.strategies), *(one.file for one in self.hook_files)]

    @property
    def stopping(self) -> model.Stopping | None:
        study = self.study
        if "max_games" not in study:
            return None
        return model.Stopping(study.get("precision"), study.get("margin"), study["max_games"])

    def identity(self) -> dict[str, Any]:
        """What must be the same for games to share a folder, under the names that users are told.

        The number of games is not part of it, so that a run can be extended.
        """
        files = [one.fingerprint for one in self.hook_files]
        learned = [[table.learned_with, table.trainings] for table in self.tables if table.trainings]
        return {
            "the game": self.study["game"],
            **({"a game's file or a rule file": files} if files else {}),
            "the seed": self.study["seed"],
            "the kind of study": self.study["kind"],
            "the rule for when to stop": [self.study.get(key) for key in ("precision", "margin")],
            "the game's behaviour in this version of cardsim": self.game_version,
            "the number of tables": len(self.tables),
            "the rules": [[table.players, table.rules] for table in self.tables],
            "the line-up": [
                [self.strategies[one.source].name for one in table.entrants] for table in self.tables
            ],
            **{
                f"the strategy {one.name} (number {number})": one.fingerprint
                for number, one in enumerate(self.strategies)
            },
            "a label, parameter or trait": [
                [[one.label, one.params, one.traits] for one in table.entrants] for table in self.tables
            ],
            "the seating": [table.seatings for table in self.tables],
            "what is varied": [[table.lineup, table.varied, table.variant] for table in self.tables],
            **({"the tables that a learner learns": learned} if learned else {}),
        }

    def own_fingerprint(self) -> str:
        text = json.dumps([*self.identity().values()], sort_keys=self.is_comparable)
        return hashlib.sha256(text.encode()).hexdigest()

    def to_json(self) -> bytes:
        data = {"program": "cardsim", "format": self.format}
        data |= {_KEYS.get(name, name): getattr(self, name) for name in self.__dataclass_fields__}
        data["checksum"] = checksum(data)
        # A line for each key: readable, and compact with thousands of tables.
        lines = (f' "{key}": {json.dumps(value, default=vars)}' for key, value in data.items())
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _strategy_record(source: Source, number: int) -> StrategyRecord:
    if source.file is None:
        return StrategyRecord(
            source.name, source.fingerprint, None, source.name if source.is_object else None
        )
    file = f"strategies/{number}-{safe_name(source.file.path.stem)}/{source.file.path.name}"
    return StrategyRecord(source.file.path.stem, source.fingerprint, file, source.file.attribute)


def _file_record(file: HookFile, number: int, is_game: bool) -> FileRecord:
    copy = f"rules/{number}-{safe_name(file.path.stem)}/{file.path.name}" if file.path else None
    return FileRecord(file.name if copy else file.typed, file_identity(file), copy, is_game)


def record_of(plan: Plan, command: str) -> Record:
    strategies = tuple(_strategy_record(source, number) for number, source in enumerate(plan.sources))
    study = study_document(plan.study, lambda source: strategies[plan.sources.index(source)].source)
    parts = tuple(map(ingredients, plan.sources))
    game = plan.study.game
    if plan.study.usual_minutes:
        usual_tables(game, plan.tables)  # refuses now what could not be reported later
    versions = version("cardsim"), game.version
    record = Record(*versions, command, study, strategies, plan.tables, plan.skipped, ingredients=parts)
    if game.files:
        files = tuple(_file_record(file, number, file is game.file) for number, file in enumerate(game.files))
        if files[0].is_game:
            study["game"] = files[0].file or files[0].name
        study = {"with": [one.file for one in files if not one.is_game]} | study
        record = replace(record, study=study, hook_files=files, outline=outline_of(game))
    return replace(record, fingerprint=record.own_fingerprint())


class _Lineup(TypedDict):
    title: NotRequired[str]
    games: NotRequired[int]


class _Study(TypedDict):
    """What reading a run takes from it."""

    name: str
    question: NotRequired[str]
    game: str
    kind: str
    seed: int
    precision: NotRequired[float]
    margin: NotRequired[float]
    max_games: NotRequired[int]
    seconds_per_turn: float
    seconds_per_round: float
    usual_minutes: NotRequired[float]
    target_minutes: NotRequired[float]
    lineups: list[_Lineup]


def record_from_json(data: Mapping[str, Any]) -> Record:
    """It raises `TypeError`, `ValueError` or `LookupError` for what cardsim cannot have written."""
    keys, names = {*data, "format"} - {"program", "checksum"}, {key: name for name, key in _KEYS.items()}
    record: Record = shaped({names.get(key, key): data[key] for key in keys}, Record)
    shaped(record.study, _Study)
    for option in (*PACE, USUAL_MINUTES, replace(USUAL_MINUTES, name="target_minutes")):
        if not option.low <= record.study.get(option.name, option.low) <= option.high:
            raise ValueError(option.name)
    if not all(_SAVED_COPY.fullmatch(file) for file in record.saved_files if file is not None):
        raise ValueError("a saved copy lies outside the folder")
    for table in record.tables:
        seated, sources = {one for seats in table.seatings for one in seats}, range(len(record.strategies))
        if {*map(len, table.seatings)} != {table.players} or seated - {*range(len(table.entrants))}:
            raise ValueError("the seatings are not the table's")
        if not all(one.source in sources for one in table.entrants):
            raise ValueError("there is no such strategy")
    return record


def with_every_setting(record: Record) -> Record:
    """A run lacks the options and traits that came after it, and was played at their defaults."""
    game = record.game
    traits = {trait.name: trait.default for trait in game.traits}

    def filled(given: Mapping[str, Value], defaults: dict[str, Value]) -> dict[str, Value]:
        if given.keys() - defaults.keys():
            raise ValueError("the game has no such setting")
        return {**given, **defaults, **given}  # in the recorded order

    def rules(one: Table | model.Skipped) -> dict[str, Value]:
        return filled(one.rules, {option.name: option.default_for(one.players) for option in game.options})

    def table(one: Table) -> Table:
        entrants = tuple(replace(entrant, traits=filled(entrant.traits, traits)) for entrant in one.entrants)
        return replace(one, rules=rules(one), entrants=entrants)

    skipped = tuple(replace(one, rules=rules(one)) for one in record.skipped)
    return replace(record, tables=tuple(map(table, record.tables)), skipped=skipped)


def outline_of(game: Game) -> Outline:
    base, most = built_in_part(game), int(game.players.high)
    sides = len({*game.sides({}, most)}) if game.file else most

    def listed(options: tuple[Option, ...], ours: tuple[Option, ...]) -> list[_Setting]:
        return [(option.name, option.default, option.help) for option in options if option not in ours]

    return {
        "base": base.name,
        "name": game.name,
        "title": game.title,
        "fewest_players": int(game.players.low),
        "most_players": most,
        "teams": 1 if game.together else sides % most,
        "has_payoff": game.has_payoff,
        "options": listed(game.options, base.options),
        "traits": listed(game.traits, base.traits),
        "phrases": {
            option.name: option.phrases
            for option in (*game.options, *game.traits)
            if option.phrases and option not in (*base.options, *base.traits)
        },
        "measures": list(game.own_measures),
        "house_options": game.house_options,
        "logs_first_to_move": game.logs_first_to_move,
        "has_standings": bool(game.hooks("standing")) and not game.together,
    }


def outlined(outline: Outline) -> Description:
    base = find_game(outline["base"]).description() if outline["base"] else COMMON
    phrases = outline.get("phrases", {})  # the first runs have none
    fewest, teams = outline.get("fewest_players", 2), outline.get("teams", 0)
    return replace(
        base,
        name=outline["name"],
        title=outline["title"],
        players=replace(base.players, default=fewest, low=fewest, high=outline["most_players"]),
        sides=base.sides if outline["base"] else partial(sides_of, teams),
        together=teams == 1,
        has_payoff=outline.get("has_payoff", False),
        options=(*base.options, *worded((Option(*option) for option in outline["options"]), **phrases)),
        traits=(*base.traits, *worded((Option(*trait) for trait in outline["traits"]), **phrases)),
        own_measures=tuple(outline["measures"]),
        house_options=outline["house_options"],
        logs_first_to_move=outline.get("logs_first_to_move", False),
        measures=base.measures if outline["base"] else lambda rules: measures_of(outline["has_standings"]),
    )


def checksum(data: Mapping[str, Any]) -> str:
    """An edit would give old games new labels. It is of the parsed file, so layout does not matter."""
    study = {key: value for key, value in data["study"].items() if key not in _FREE_KEYS}
    text = json.dumps({**data, "study": study, "checksum": None}, default=vars, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def follows_from(table: Table, study: Mapping[str, Any]) -> bool:
    """For a record with no checksum: whether its `study` section says what this table does."""
    lineup = study["lineups"][table.lineup]
    variant = {} if table.variant is None else lineup["variants"][table.variant]
    asked = {"players": lineup.get("players", table.players), **lineup.get("rules", {})}
    asked |= {**table.varied, **variant}
    played = {"players": table.players, **table.rules}
    return (
        all(_plain(played.get(key, value)) == _plain(value) for key, value in asked.items())
        and all(_plain(value) in lineup["vary"][key] for key, value in table.varied.items())
        and {one.label for one in table.entrants} <= {one["label"] for one in lineup["strategies"]}
        and table.deals == -(-(study.get("max_games") or lineup["games"]) // len(table.seatings))
    )
