"""Settles what a study leaves open, so that the run's record says exactly what is played."""

import logging
from dataclasses import replace

from ...core.errors import InputError
from ...loading.installed import SEARCHER
from ...studies.exploits import check_plan
from ...studies.files import study_document
from ...studies.plan import Plan
from ...system.execution import Execution
from .sizing import sized

log = logging.getLogger("cardsim")
_MANY_SEARCHED_GAMES = 5_000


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


def settled(plan: Plan, how: Execution) -> Plan:
    if not any(lineup.needs_sizing for lineup in plan.study.lineups):
        _warn_of_long_search(plan)
    plan = sized(plan, how.jit)
    if plan.study.exploits and not _has_check(plan):
        return replace(plan, study=replace(plan.study, exploits=False))
    return plan
