"""How much a plan plays: the games that a study leaves open, and the time and disk that they will take.

Under users' rules the searcher is slow by an unknown amount. Its games are chosen by counting moves, real and
imagined, and never by the clock, so the same command plays the same games on every machine.
"""

import math
import random
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from ...checks.leaks import Leak, refuse_looking_ahead, setups_of
from ...checks.preflight import prepare
from ...checks.strategies import play_checked
from ...checks.trials import in_time
from ...core.errors import InputError, log
from ...core.harness import harness_of
from ...core.state import CAPPED
from ...loading.strategies import SEARCHER
from ...play.batch import Batch
from ...play.faults import GameFault
from ...studies.exploits import check_plan
from ...studies.files import study_document
from ...studies.plan import Plan, make_plan
from ...studies.specs import python_names
from ...studies.study import DEFAULT_GAMES, refuse_unloadable
from ...studies.tables import Table, setup_of
from ...system.execution import Execution, usable_cores
from ..store.folder import folder_for
from ..store.record import record_of

# For the whole run. docs/reference/performance.md has the times that they come to.
SEARCHED_MOVES = 2_000_000_000
QUICK_MOVES = 200_000_000
_OWN_GAME_SHARE = 0.35  # a move of a user's game can take three times as long as one of ours
_TRIAL_GAMES = 12
_MOST_TABLES_TRIED = 48
_TRIAL_SHARE = 20  # the trials stop at about a twentieth of the moves
_MANY_SEARCHED_GAMES = 5_000
_FEWEST_TABLES = 24
_SAMPLE_SECONDS = 0.04
_SAMPLE_DEALS = 2000
_TABLE_SECONDS = 0.0015  # to plan a table, count it and judge it, which is done on one thread
_BYTES_PER_GAME = 6  # eight-player Santoska takes up to about this; Skip-Bo takes under half


def _moves_of_a_game(plan: Plan, table: Table, deal: int) -> tuple[int, bool]:
    """Also whether it ran to a cap."""
    setup = setup_of(plan.study.game, table, plan.sources, 0)  # another seed is then no other size
    batch = Batch(replace(setup, seatings=setup.seatings[:1]), range(deal, deal + 1))
    play_checked(batch)
    imagined = sum(harness_of(world).world.moves for world in batch.seats.worlds)
    return batch.state.moves_made + imagined, batch.columns()["outcome"][0] == CAPPED


def _rounded_down(games: float) -> int:
    """To two digits."""
    step = int(10 ** max(math.floor(math.log10(max(games, 1))) - 1, 0))
    return max(int(games) // step * step, 1)


def _affordable(plan: Plan, tables: Sequence[Table], moves: int) -> tuple[int, bool]:
    """The games for each of these tables, and whether any trial game came to its end."""
    tried = tables[:: math.ceil(len(tables) / _MOST_TABLES_TRIED)]
    trials: list[tuple[int, bool]] = []
    budget = moves * (_OWN_GAME_SHARE if plan.study.game.file else 1)
    for deal, table in product(range(math.ceil(_TRIAL_GAMES / len(tried))), tried):
        trials.append(_moves_of_a_game(plan, table, deal))
        if sum(made for made, _ in trials) * _TRIAL_SHARE > budget:
            break
    mean = max(sum(made for made, _ in trials) / len(trials), 1)
    games = _rounded_down(min(budget / mean / len(tables), DEFAULT_GAMES))
    return games, not all(is_capped for _, is_capped in trials)


def sized(plan: Plan, jit: bool) -> Plan:
    """Chooses the games of the line-ups that need it. The searcher's get one deal if nothing can be tried."""
    lineups = plan.study.lineups
    tables = [table for table in plan.tables if lineups[table.lineup].needs_sizing]
    if not tables:
        return plan
    # The searcher comes first in its line-up.
    searches = [lineup.specs[0].source.name == SEARCHER for lineup in lineups]
    quick, slow = ([one for one in tables if searches[one.lineup] == is_slow] for is_slow in (False, True))
    quick_games, slow_games = DEFAULT_GAMES, 1
    if jit and quick and slow:
        prepare(plan.study.game, plan.sources, plan.tables, jit)
        try:
            quick_games, ends = _affordable(plan, quick, QUICK_MOVES)
            if ends:  # or each of the searcher's imagined games might run to the cap
                slow_games, _ = _affordable(plan, slow, SEARCHED_MOVES)
        except GameFault:
            pass  # the run will meet it too, and can then say how to replay it
    chosen = (
        replace(one, games=slow_games if is_slow else quick_games, needs_sizing=False)
        if one.needs_sizing
        else one
        for one, is_slow in zip(lineups, searches, strict=True)
    )
    return make_plan(replace(plan.study, lineups=tuple(chosen)))


def _has_check(plan: Plan) -> bool:
    study = study_document(plan.study, lambda source: source.name)
    try:
        return check_plan(plan.study.game, study, plan.tables) is not None
    except InputError as error:
        log.warning(f"Cheap tricks are not tried, as their tables cannot be played. {error}")
        return False


def _warn_of_long_search(plan: Plan) -> None:
    searched = (
        table
        for table in plan.tables
        if any(plan.sources[one.source].name == SEARCHER for one in table.entrants)
    )
    if plan.study.kind == "compare" and (games := sum(one.games for one in searched)) > _MANY_SEARCHED_GAMES:
        log.info(
            f"{SEARCHER} is slow, and is to play {'up to ' * plan.study.stops_early}{games:,} games. "
            "--dry-run estimates the time, and -s seats other players."
        )


def _without_cheat(plan: Plan) -> Plan:
    """Leaves out the searcher that nobody asked for, if it would see secrets."""
    study = plan.study
    searched = [one for one in study.lineups if one.is_default and one.specs[0].source.name == SEARCHER]
    tables = [table for table in plan.tables if study.lineups[table.lineup] in searched]
    try:
        refuse_looking_ahead(*setups_of(study.game, tables))
    except Leak as leak:
        log.warning(f"{SEARCHER} is left out. {leak}")
        return make_plan(replace(study, lineups=tuple(one for one in study.lineups if one not in searched)))
    return plan


def settled(plan: Plan, how: Execution) -> Plan:
    """With nothing left open, so that the run's record says exactly what is played."""
    plan = _without_cheat(plan)
    if not any(lineup.needs_sizing for lineup in plan.study.lineups):
        _warn_of_long_search(plan)
    plan = sized(plan, how.jit)
    if plan.study.exploits and not _has_check(plan):
        return replace(plan, study=replace(plan.study, exploits=False))
    return plan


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


def _seconds_in_all(plan: Plan, jit: bool) -> float:
    prepare(plan.study.game, plan.sources, plan.tables, jit)
    _seconds(plan, replace(plan.tables[0], deals=1), jit)  # the first game pays for loading the code
    # Every nth table of a grid may have the same value of a rule.
    shuffled = random.Random(0).sample(plan.tables, len(plan.tables))
    timed = [_seconds(plan, table, jit) for table in in_time(shuffled, _FEWEST_TABLES)]
    return sum(timed) / sum(table.games for table in shuffled[: len(timed)]) * plan.games


def estimate(plan: Plan, out: str | Path | None, how: Execution) -> tuple[Plan, dict[str, Any]]:
    """The plan as it would be played, timed by a few deals. It writes nothing but compiled code."""
    refuse_unloadable(plan.study.unloadable)
    plan = settled(plan, how)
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
