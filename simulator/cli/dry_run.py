"""What `--dry-run` prints."""

import sys
from collections import Counter
from datetime import timedelta
from typing import Any

from reports.words.text import counted

from ..core.game import Game
from ..core.options import show
from ..studies.plan import Plan
from ..studies.seatings import partnerships
from ..studies.tables import Table
from .output import say, say_table


def _lineup(game: Game, table: Table) -> str:
    sides = dict.fromkeys(partnerships(table.seatings[0], game.sides(table.rules, table.players)))
    return " v ".join(" + ".join(table.entrants[one].label for one in side) for side in sides)


def _settings(table: Table) -> str:
    varied = [f"{key}={show(value)}" for key, value in table.varied.items()]
    return ", ".join([*varied, *filter(None, [table.variant])])


def _duration(seconds: float) -> str:
    return f"{max(seconds, 0.1):.1f} s" if seconds < 60 else str(timedelta(seconds=round(min(seconds, 1e13))))


def show_estimate(plan: Plan, estimate: dict[str, Any]) -> None:
    game = plan.study.game
    rows = [
        [str(one["table"]), _lineup(game, table), str(table.players), _settings(table), f"{one['games']:,}"]
        for table, one in zip(plan.tables, estimate["tables"], strict=True)
    ]
    say_table("", ["Table", "Line-up", "Players", "Settings", "Games"], rows)
    say()
    for why, count in Counter(skipped.why for skipped in plan.skipped).items():
        say(f"Skipped{f' {count:,} tables' if count > 1 else ''}: {why}.")
    most = "at most " if estimate["games_is_ceiling"] else ""
    exploits = f", and {more:,} more to try cheap tricks" if (more := estimate["exploit_games"]) else ""
    say(
        f"{counted(len(rows), 'table')}, {most}{counted(estimate['games'], 'game')}{exploits}. "
        f"Estimated for that many: about {_duration(estimate['estimated_seconds'])} on this machine, "
        f"and about {max(estimate['estimated_bytes'] / 1e6, 0.1):,.1f} MB in {estimate['out']}."
    )
    for warning in estimate["warnings"]:
        say(f"Warning: {warning}", sys.stderr)
