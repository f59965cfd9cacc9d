"""`study.json`: all that a run is, as plain data, so that reading a run loads no strategy."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

from reports import model

from ...engine.core.books import Book
from ...engine.core.game import Game
from ...engine.house.binding import book_fingerprint
from ...engine.options import Option, Value
from ...games import find_game
from ...planning.files import study_document
from ...planning.plan import Entrant, Plan, Table
from ...planning.specs import Source
from ...planning.usual import usual_tables
from .ingredients import ingredients
from .integrity import checksum
from .outline import BookRecord, Outline, outline_of, outlined

FORMAT = 2  # a run without users' games or rule files is still written in format 1


def safe_name(name: str) -> str:
    """A user's name for something, fit for a file on any system."""
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:40] or "run"


def _added(options: Iterable[Option]) -> dict[str, Value]:
    return {option.name: option.default for option in options if option.added}


def _less(settings: Mapping[str, Value], defaults: Mapping[str, Value]) -> dict[str, Value]:
    return {name: value for name, value in settings.items() if value != defaults.get(name)}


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
        return f"{self.file}::{self.function}" if self.file else self.name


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
    ingredients: tuple[Mapping[str, str], ...] = ()  # of each strategy file; the first runs have none
    books: tuple[BookRecord, ...] = ()
    outline: Outline | None = None  # with any book

    @cached_property
    def game(self) -> Game:
        """For reading the run. `saved_game` gives one that plays."""
        return outlined(self.outline) if self.outline else find_game(self.study["game"])

    @property
    def built_in_game(self) -> str:
        """Empty for a user's own."""
        return str(self.outline["base"] if self.outline else self.study["game"])

    @property
    def stopping(self) -> model.Stopping | None:
        study = self.study
        if "max_games" not in study:
            return None
        return model.Stopping(study.get("precision"), study.get("margin", 1.0), study["max_games"])

    def identity(self) -> dict[str, Any]:
        """What must be the same for games to share a folder, under the names that users are told.

        The number of games is not part of it, so that a run can be extended. Nor is an added option
        or trait at its default, so that a study keeps its identity from one release to the next.
        """
        rules, traits = _added(self.game.options), _added(self.game.traits)
        return {
            "the game": self.study["game"],
            **(
                {"a game's file or a rule file": [one.fingerprint for one in self.books]}
                if self.books
                else {}
            ),
            "the seed": self.study["seed"],
            "the kind of study": self.study["kind"],
            "the rule for when to stop": [self.study.get(key) for key in ("precision", "margin")],
            "the game's behaviour in this version of cardsim": self.game_version,
            "the number of tables": len(self.tables),
            "the rules": [[table.players, _less(table.rules, rules)] for table in self.tables],
            "the line-up": [
                [self.strategies[one.source].name for one in table.entrants] for table in self.tables
            ],
            **{
                f"the strategy {one.name} (number {number})": one.fingerprint
                for number, one in enumerate(self.strategies)
            },
            "a label, parameter or trait": [
                [[one.label, one.params, _less(one.traits, traits)] for one in table.entrants]
                for table in self.tables
            ],
            "the seating": [table.seatings for table in self.tables],
            "what is varied": [[table.lineup, table.varied, table.variant] for table in self.tables],
        }

    def own_fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(list(self.identity().values())).encode()).hexdigest()

    def to_json(self) -> bytes:
        data = {"program": "cardsim", "format": FORMAT if self.books else 1}
        data |= {name: getattr(self, name) for name in self.__dataclass_fields__}
        if not self.books:
            del data["books"], data["outline"]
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


def _book_record(book: Book, number: int) -> BookRecord:
    file = f"rules/{number}-{safe_name(book.path.stem)}/{book.path.name}" if book.path else None
    return BookRecord(book.name if file else book.typed, book_fingerprint(book), file, book.is_game)


def record_of(plan: Plan, command: str) -> Record:
    strategies = tuple(_strategy_record(source, number) for number, source in enumerate(plan.sources))
    study = study_document(plan.study, lambda source: strategies[plan.sources.index(source)].source)
    parts = tuple(ingredients(source) if source.file else {} for source in plan.sources)
    game = plan.study.game
    if plan.study.usual_minutes:
        usual_tables(game, plan.tables)  # refuses now what could not be reported later
    versions = version("cardsim"), game.version
    record = Record(*versions, command, study, strategies, plan.tables, plan.skipped, ingredients=parts)
    if game.books:
        books = tuple(_book_record(book, number) for number, book in enumerate(game.books))
        if books[0].is_game:
            study["game"] = books[0].file or books[0].name
        study = {"with": [one.file for one in books if not one.is_game]} | study
        record = replace(record, study=study, books=books, outline=outline_of(game))
    return replace(record, fingerprint=record.own_fingerprint())


def _frozen(value: Any) -> Any:
    """JSON's lists as the tuples that they were written from."""
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    return {key: _frozen(item) for key, item in value.items()} if isinstance(value, dict) else value


def _filled(part: dict[str, Any], key: str, defaults: Mapping[str, Value]) -> dict[str, Any]:
    """The recorded settings keep their order, on which the fingerprint depends."""
    return part | {key: {**part[key], **defaults, **part[key]}}


def record_from_json(data: Mapping[str, Any]) -> Record:
    outline = data.get("outline")
    game = outlined(outline) if outline else find_game(data["study"]["game"])
    rules, traits = _added(game.options), _added(game.traits)

    def table(part: dict[str, Any]) -> Table:
        entrants = tuple(Entrant(**_filled(one, "traits", traits)) for one in part["entrants"])
        return replace(Table(**_filled(part, "rules", rules)), entrants=entrants)

    return Record(
        data["program_version"],
        data["game_version"],
        data["command"],
        data["study"],
        tuple(StrategyRecord(**strategy) for strategy in data["strategies"]),
        tuple(map(table, _frozen(data["tables"]))),
        tuple(model.Skipped(**_filled(one, "rules", rules)) for one in _frozen(data["skipped"])),
        data["fingerprint"],
        tuple(data.get("ingredients", ())),
        tuple(BookRecord(**book) for book in data.get("books", ())),
        outline,
    )
