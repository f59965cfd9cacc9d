"""How much a plan plays: the games that a study leaves open, and the time and disk that they will take.

A learner's games are chosen by counting moves, and never by the clock, so the same command plays the same
games on every machine.
"""

import math
import random
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from reports.model import grouped

from ...checks.preflight import prepare
from ...checks.strategies import play_checked
from ...checks.trials import in_time
from ...core.errors import InputError, log
from ...play.batch import Batch, Player, Setup
from ...play.faults import GameFault
from ...play.learners import is_cached
from ...play.training import DECISIONS, Training
from ...players.learner.strategy import Learner
from ...studies.exploits import check_plan
from ...studies.files import study_document
from ...studies.plan import Plan, make_plan
from ...studies.specs import Loader, python_names
from ...studies.study import DEFAULT_GAMES, refuse_unloadable
from ...studies.tables import Table, setup_of
from ...system.execution import Execution, usable_cores
from ..store.folder import folder_for
from ..store.record import record_of

LEARNERS_MOVES = 8_000_000  # in a whole run
_QUICKER = 10  # the good player is about this many times as quick
_TRIAL_GAMES = 12
_MOST_TABLES_TRIED = 48
_TRIAL_EFFORT = 0.02
_FEWEST_TABLES = 24
_SAMPLE_SECONDS = 0.04
_SAMPLE_DEALS = 2000
_TABLE_SECONDS = 0.0015  # to plan a table, count it and judge it, which is done on one thread
_BYTES_PER_GAME = 6  # eight-player Santoska takes up to about this; Skip-Bo takes under half


def moves_in_a_game(plan: Plan) -> float:
    """On average over its tables, among the game's good players, since they need no training."""
    game = plan.study.game
    good = Loader(game, Path()).installed(game.good_strategy)
    tried = plan.tables[:: math.ceil(len(plan.tables) / _MOST_TABLES_TRIED)]
    prepare(game, [good], tried, jit=True)
    made = []
    for deal, table in product(range(math.ceil(_TRIAL_GAMES / len(tried))), tried):
        players = tuple(Player(one.label, good.strategy, one.traits) for one in table.entrants)
        batch = Batch(Setup(game, table.rules, players, table.seatings[:1], 0), range(deal, deal + 1))
        with suppress(GameFault):  # the run will meet it too, and can then say how to replay it
            play_checked(batch)
        made.append(batch.state.moves_made)
    return max(fmean(made), 1)


def rounded_down(games: float) -> int:
    """To two digits."""
    step = int(10 ** max(math.floor(math.log10(max(games, 1))) - 1, 0))
    return max(int(games) // step * step, 1)


def _sized(plan: Plan) -> Plan:
    """Chooses the games where learners were seated unasked."""
    lineups = [*plan.study.lineups]
    slow = [table.lineup for table in plan.tables if table.trainings and lineups[table.lineup].needs_sizing]
    if not slow:
        return plan
    games = LEARNERS_MOVES / moves_in_a_game(plan) / len(slow)
    for number, lineup in enumerate(lineups):
        if lineup.needs_sizing:
            affordable = games if number in slow else games * _QUICKER
            lineups[number] = replace(lineup, games=rounded_down(min(affordable, DEFAULT_GAMES)))
    return make_plan(replace(plan.study, lineups=tuple(lineups)))


def settled(plan: Plan) -> Plan:
    """With nothing left open, so that the run's record says exactly what is played."""
    plan = _sized(plan)
    if not plan.study.exploits:
        return plan
    try:
        if check_plan(plan.study.game, study_document(plan.study, lambda source: source.name), plan.tables):
            return plan
    except InputError as error:
        log.warning(f"Cheap tricks are not tried, as their tables cannot be played. {error}")
    return replace(plan, study=replace(plan.study, exploits=False))


def disk_warning(folder: Path, games: int) -> str | None:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    needed, free = games * _BYTES_PER_GAME, shutil.disk_usage(existing).free
    if needed <= free:
        return None
    return (
        f"The log may not fit on the disk: it needs about {needed / 1e6:,.0f} MB, of {free / 1e6:,.0f} free."
    )


def _seconds(plan: Plan, table: Table, jit: bool) -> float:
    setup = setup_of(plan.study.game, table, plan.sources, plan.study.seed)
    batch = Batch(setup, range(min(table.deals, _SAMPLE_DEALS)), jit)
    started = time.perf_counter()
    play_checked(batch, _SAMPLE_SECONDS)
    return (time.perf_counter() - started) / len(batch.played) * table.deals


def _learners_at(plan: Plan, table: Table) -> list[Learner]:
    """None if a player there may be slower than they are."""
    seated = [plan.sources[one.source].strategy.using(one.params) for one in table.entrants]
    is_slow = any(one.imagines or one.is_python for one in seated)
    return [one for one in seated if isinstance(one, Learner) and not (one.weights or is_slow)]


def _learners_seconds(plan: Plan) -> float:
    """From a short training, since a decision costs about as much in play."""
    game = plan.study.game
    seated = ((table.lesson(game), one) for table in plan.tables for one in _learners_at(plan, table))
    efforts: Any = {key: one.values["effort"] for lesson, one in seated for key in lesson.keys(one)}
    untrained = sum(effort for key, effort in efforts.items() if not is_cached(key))
    trial, started = Training([plan.tables[0].lesson(game)], _TRIAL_EFFORT, 0, None), time.perf_counter()
    trial.run(1)
    seconds = (time.perf_counter() - started) / _TRIAL_EFFORT
    return float(seconds * (untrained + moves_in_a_game(plan) * plan.games / DECISIONS))


def _seconds_in_all(plan: Plan, jit: bool) -> float:
    prepare(plan.study.game, plan.sources, plan.tables, jit)
    parts = grouped(plan.tables, lambda table: jit and bool(_learners_at(plan, table)))
    plans = {learns: replace(plan, tables=tuple(tables)) for learns, tables in parts.items()}
    return sum(
        _learners_seconds(one) if learns else _sampled_seconds(one, jit) for learns, one in plans.items()
    )


def _sampled_seconds(plan: Plan, jit: bool) -> float:
    _seconds(plan, replace(plan.tables[0], deals=1), jit)  # the first game pays for loading the code
    # Every nth table of a grid may have the same value of a rule.
    shuffled = random.Random(0).sample(plan.tables, len(plan.tables))
    timed = [_seconds(plan, table, jit) for table in in_time(shuffled, _FEWEST_TABLES)]
    return sum(timed) / sum(table.games for table in shuffled[: len(timed)]) * plan.games


def estimate(plan: Plan, out: str | Path | None, how: Execution) -> tuple[Plan, dict[str, Any]]:
    """The plan as it would be played, timed by a few deals. It writes nothing but compiled code."""
    refuse_unloadable(plan.study.unloadable)
    plan = settled(plan)
    record = record_of(plan, "")
    check = check_plan(plan.study.game, record.study, record.tables)
    games, exploit_games = plan.games, check.games if check else 0
    seconds = sum(_seconds_in_all(one, how.jit) for one in (plan, check) if one)
    threads = min(how.jobs, usable_cores()) if how.jit and not python_names(plan.sources) else 1
    folder = folder_for(record, out, how.jit, plan.sources)
    return plan, {
        "game": plan.study.game.name,
        "seed": plan.study.seed,
        "out": str(folder),
        "games": games,
        "games_is_ceiling": plan.study.stops_early,
        "exploit_games": exploit_games,
        "estimated_seconds": seconds / threads + _TABLE_SECONDS * len(plan.tables),
        "estimated_bytes": (games + exploit_games) * _BYTES_PER_GAME,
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
