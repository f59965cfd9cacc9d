"""What a plan would play, and about how long it would take."""

import random
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...checks.preflight import prepare
from ...play import watch
from ...play.batch import Batch
from ...studies.exploits import check_plan
from ...studies.plan import Plan
from ...studies.specs import python_names
from ...studies.study import refuse_unloadable
from ...studies.tables import Table, setup_of
from ...system.execution import Execution, usable_cores
from ..store.folder import folder_for
from ..store.record import record_of
from .session import BYTES_PER_GAME, disk_warning
from .settling import settled

_FEWEST_TABLES = 24
_SAMPLING_SECONDS = 0.5
_SAMPLE_SECONDS = 0.04
_SAMPLE_DEALS = 2000
_TABLE_SECONDS = 0.0015  # to plan a table, count it and judge it, which is done on one thread


def _seconds(plan: Plan, table: Table, jit: bool) -> float:
    setup = setup_of(plan.study.game, table, plan.sources, plan.study.seed)
    batch = Batch(setup, range(min(table.deals, _SAMPLE_DEALS)), jit)
    started = time.perf_counter()
    watch.play(batch, _SAMPLE_SECONDS)
    return (time.perf_counter() - started) / len(batch.played) * table.deals


def _seconds_a_game(plan: Plan, jit: bool) -> float:
    _seconds(plan, replace(plan.tables[0], deals=1), jit)  # the first game pays for loading the code
    seconds, games, deadline = 0.0, 0, time.perf_counter() + _SAMPLING_SECONDS
    # Every nth table of a grid may have the same value of a rule.
    for number, table in enumerate(random.Random(0).sample(plan.tables, len(plan.tables))):
        if number >= _FEWEST_TABLES and time.perf_counter() > deadline:
            break
        seconds, games = seconds + _seconds(plan, table, jit), games + table.games
    return seconds / games


def estimate(plan: Plan, out: str | Path | None, how: Execution) -> dict[str, Any]:
    """Times a few deals of some tables. It writes nothing but compiled code."""
    refuse_unloadable(plan.study.unloadable)
    plan = settled(plan, how)
    record = record_of(plan, "")
    prepare(plan.study.game, plan.sources, plan.tables, how.jit)
    games = sum(table.games for table in plan.tables)
    seconds = _seconds_a_game(plan, how.jit) * games
    exploit_games = 0
    if check := check_plan(plan.study.game, record.study, record.tables):
        prepare(plan.study.game, check.sources, check.tables, how.jit)
        exploit_games = sum(table.games for table in check.tables)
        seconds += _seconds_a_game(check, how.jit) * exploit_games
    threads = min(how.jobs, usable_cores()) if how.jit and not python_names(plan.sources) else 1
    folder = folder_for(record, out, how.jit, plan.sources)
    return {
        "game": plan.study.game.name,
        "seed": plan.study.seed,
        "out": str(folder),
        "games": games,
        "games_is_ceiling": plan.study.stops_early,
        "exploit_games": exploit_games,
        "estimated_seconds": seconds / threads + _TABLE_SECONDS * len(plan.tables),
        "estimated_bytes": (games + exploit_games) * BYTES_PER_GAME,
        "tables": [
            {
                "table": index,
                "rules": dict(table.rules),
                "players": table.players,
                "strategies": [entrant.label for entrant in table.entrants],
                "varied": dict(table.varied),
                "variant": table.variant,
                "games": table.games,
                "deals": table.deals,
            }
            for index, table in enumerate(plan.tables)
        ],
        "skipped": [
            {"rules": dict(one.rules), "players": one.players, "why": one.why} for one in plan.skipped
        ],
        "warnings": [warning for warning in [disk_warning(folder, games + exploit_games)] if warning],
    }
