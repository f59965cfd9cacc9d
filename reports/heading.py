"""What was played, in a few lines: the opening of both the terminal result and the page."""

from collections.abc import Iterator

from reports import naming, text
from reports.analysis import Analysis
from reports.findings.cautions import stopping_note
from reports.model import Pace, RunInfo
from reports.quantities import is_self_play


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


def _aliases(analysis: Analysis) -> Iterator[str]:
    """What plays under each label, unless the line-up's name already says so."""
    run = analysis.run
    lineups = naming.lineups(table for table in run.tables if table.base is None)
    specs = {lineup: naming.common_specs(tables) for lineup, tables in lineups.items()}
    for lineup, tables in lineups.items():
        for label, spec in specs[lineup].items():
            if spec == label or (spec.startswith(f"{label}:") and run.kind != "tournament"):
                continue
            is_reused = any(other.get(label, spec) != spec for other in specs.values())
            yield f"{label} is {spec}" + (f" at table {tables[0].index} and its line-up" if is_reused else "")


def _copies(run: RunInfo) -> Iterator[str]:
    for tables in naming.lineups(run.tables).values():
        if not is_self_play(tables[0]) and all(len({e.spec for e in t.entrants}) == 1 for t in tables):
            labels = text.listed(entrant.label for entrant in tables[0].entrants)
            yield f"{labels} are the same strategy, so this is self-play."


def notes(analysis: Analysis) -> list[str]:
    """All else that a reader needs in order to know what the figures are of."""
    run = analysis.run
    aliases = dict.fromkeys(_aliases(analysis))
    house_rules = naming.house_rules(run)
    lines = [
        f"Players: {'; '.join(aliases)}." if aliases else "",
        *_copies(run),
        f"Rules: {text.settings(house_rules)}." if house_rules else "",
        naming.partnerships(run.tables),
        stopping_note(analysis),
    ]
    return [line for line in lines if line]
