"""A run's record in the terms that reports understand."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from reports import model
from reports.stats.series import FIRST_TO_MOVE
from reports.words import naming

from ...core.game import PAYOFF, Description
from ...loading.strategies import LEARNER, SEARCHER
from ...studies.tables import Entrant, Table
from ...system.quoting import command_line
from ..store.record import Record


def _try_instead(table: Table, record: Record) -> str | None:
    playing = {record.strategies[entrant.source].name for entrant in table.entrants}
    changed = (option for option in record.game.options if option.name in (table.changes or {}))
    return next((option.met_by for option in changed if option.met_by and option.met_by not in playing), None)


def vocabulary(game: Description) -> model.Vocabulary:
    phrases = {option.name: option.phrases for option in (*game.options, *game.traits)}
    traits = tuple(trait.name for trait in game.traits)
    return model.Vocabulary(phrases | {"players": {"": "{} player(s)"}}, traits, game.grid_axes)


def table_infos(record: Record) -> list[model.TableInfo]:
    words = vocabulary(record.game)
    return naming.told_apart([_table_info(record, index, words) for index in range(len(record.tables))])


def _entrant(entrant: Entrant, seats: int, record: Record) -> model.EntrantInfo:
    saved = record.strategies[entrant.source]
    settings = {
        name: float(value) if isinstance(value, int) else value  # 0 and 0.0 are one setting
        for name, value in entrant.settings.items()
    }
    identity = f"{saved.fingerprint} {json.dumps(settings, sort_keys=True)}"
    handicap = cast(int, entrant.traits.get("handicap", 0))
    is_searcher = saved.function is None and saved.name == SEARCHER
    is_built_in = saved.function is None and saved.name not in (SEARCHER, LEARNER)
    base = str(entrant.params["base"]) if is_searcher else ""
    is_learner = not saved.file.lower().endswith(".py") if saved.file else saved.source == LEARNER
    return model.EntrantInfo(
        entrant.label, entrant.spec, seats, identity, handicap, is_built_in, is_searcher, base, is_learner
    )


def own_measures(game: Description) -> tuple[tuple[model.OwnMeasureInfo, ...], model.OwnMeasureInfo | None]:
    """The user's measures, and apart from them any payoff."""
    own = {measure.key: model.OwnMeasureInfo(**vars(measure)) for measure in game.own_measures}
    payoff = own.pop(PAYOFF) if game.has_payoff else None
    return tuple(own.values()), payoff


def _table_info(record: Record, index: int, words: model.Vocabulary) -> model.TableInfo:
    table, game = record.tables[index], record.game
    lineup = record.study["lineups"][table.lineup]
    own, payoff = own_measures(game)
    return model.TableInfo(
        index=index,
        players=table.players,
        rules=table.rules,
        entrants=tuple(
            _entrant(entrant, table.seatings[0].count(number), record)
            for number, entrant in enumerate(table.entrants)
        ),
        seatings=table.seatings,
        sides=game.sides(table.rules, table.players),
        lineup=table.lineup,
        varied=table.varied,
        measures=tuple(model.RatioMeasure(**vars(one)) for one in game.measures(table.rules)),
        variant=table.variant,
        base=table.base,
        changes=table.changes,
        try_instead=_try_instead(table, record),
        title="" if record.study["kind"] == "tournament" else lineup.get("title", ""),
        why_extreme=game.why_extreme(
            table.rules, [table.entrants[entrant].traits for entrant in table.seatings[0]]
        ),
        words=words,
        own_measures=own,
        counts_overruled=bool(game.house_options),
        logs_starter=FIRST_TO_MOVE in game.columns,
        house_changes=game.house_changes(table.rules, [one.traits for one in table.entrants]),
        trainings=table.trainings,
        together=game.together,
        payoff=payoff,
    )


def run_info(
    record: Record, folder: Path, tables: Sequence[model.TableInfo], complete: bool, warnings: Sequence[str]
) -> model.RunInfo:
    study, game = record.study, record.game
    return model.RunInfo(
        name=study["name"],
        question=study.get("question", ""),
        kind=study["kind"],
        game=game.name,
        game_title=game.title,
        seed=study["seed"],
        tables=tuple(tables),
        skipped=record.skipped,
        defaults={option.name: option.default for option in game.options},
        option_help={option.name: option.help for option in (*game.options, game.players, *game.traits)},
        words=vocabulary(game),
        pace=model.Pace(study["seconds_per_turn"], study["seconds_per_round"]),
        target_minutes=study.get("target_minutes"),
        stopping=record.stopping,
        complete=complete,
        warnings=tuple(warnings),
        command=record.command or command_line(["cardsim", "study", str(folder / "study.toml")]),
        version=record.program_version,
    )
