"""How many games a comparison can afford under users' rules, where the searcher is slow by an unknown amount.

Work is counted in moves, real and imagined, over a few trial games. The clock is never asked, so the same
command plays the same games on every machine.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from ...checks.preflight import prepare
from ...core.harness import harness_of
from ...core.state import CAPPED
from ...play import watch
from ...play.batch import Batch
from ...play.watch import GameFault
from ...studies.plan import Plan, make_plan
from ...studies.study import DEFAULT_GAMES
from ...studies.tables import Table, setup_of

# For the whole run. docs/performance.md has the times that they come to.
SEARCHED_MOVES = 2_000_000_000
QUICK_MOVES = 200_000_000
_OWN_GAME_SHARE = 0.35  # a move of a user's game can take three times as long as one of ours
_TRIAL_GAMES = 12
_MOST_TABLES_TRIED = 48
_TRIAL_SHARE = 20  # the trials stop at about a twentieth of the moves


def _moves_of_a_game(plan: Plan, table: Table, deal: int) -> tuple[int, bool]:
    """Also whether it ran to a cap."""
    setup = setup_of(plan.study.game, table, plan.sources, 0)  # another seed is then no other size
    batch = Batch(replace(setup, seatings=setup.seatings[:1]), range(deal, deal + 1))
    watch.play(batch)
    imagined = sum(harness_of(world).world.moves for world in batch.lineup.worlds)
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
    # Each default line-up is either one quick strategy, or the searcher against one.
    quick, slow = ([one for one in tables if len(one.entrants) == size] for size in (1, 2))
    games = {1: DEFAULT_GAMES, 2: 1}
    if jit and quick and slow:
        prepare(plan.study.game, plan.sources, plan.tables, jit)
        try:
            games[1], ends = _affordable(plan, quick, QUICK_MOVES)
            if ends:  # or each of the searcher's imagined games might run to the cap
                games[2], _ = _affordable(plan, slow, SEARCHED_MOVES)
        except GameFault:
            pass  # the run will meet it too, and can then say how to replay it
    chosen = (
        replace(one, games=games[len(one.specs)], needs_sizing=False) if one.needs_sizing else one
        for one in lineups
    )
    return make_plan(replace(plan.study, lineups=tuple(chosen)))
