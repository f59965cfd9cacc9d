"""What was played, in a few lines: the opening of both the terminal result and the page."""

from reports import naming, text
from reports.analysis import Analysis
from reports.findings.cautions import stopping_note
from reports.model import Pace


def players(analysis: Analysis) -> str:
    run = analysis.run
    lineups = naming.lineups(run.tables).values()
    return "; ".join(dict.fromkeys(naming.lineup_players(run, tables) for tables in lineups))


def size(analysis: Analysis) -> str:
    run = analysis.run
    counts = {table.players for table in run.tables}
    parts = [f"{counts.pop()} players"] if len(counts) == 1 else []
    tables = f" at {len(run.tables):,} tables" if len(run.tables) > 1 else ""
    return ", ".join([*parts, text.counted(analysis.games, "game") + tables, f"seed {run.seed}"])


def pace(assumed: Pace) -> str:
    return (
        f"Minutes assume {assumed.seconds_per_turn:g} s a turn and {assumed.seconds_per_round:g} s a round."
    )


def notes(analysis: Analysis) -> list[str]:
    """All else that a reader needs in order to know what the figures are of."""
    run = analysis.run
    aliases = dict.fromkeys(
        f"{label} is {spec}"
        for tables in naming.lineups(run.tables).values()
        for label, spec in naming.aliases([analysis.base_of(table) for table in tables]).items()
    )
    house_rules = naming.house_rules(run)
    lines = [
        f"Players: {'; '.join(aliases)}." if aliases else "",
        f"Rules: {text.settings(house_rules)}." if house_rules else "",
        naming.partnerships(run.tables),
        stopping_note(analysis),
    ]
    return [line for line in lines if line]
