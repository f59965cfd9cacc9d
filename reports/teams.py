"""Who plays on one side with whom. Every seating of a table keeps the same partners together."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from reports.model import TableInfo

Team = tuple[int, ...]  # the entrants in a side's seats, in rising order


@lru_cache(maxsize=1024)
def team_by_seat(seating: tuple[int, ...], sides: tuple[int, ...]) -> tuple[Team, ...]:
    seats = list(zip(seating, sides, strict=True))
    return tuple(tuple(sorted(entrant for entrant, other in seats if other == side)) for side in sides)


def sides_of(table: TableInfo) -> list[Team]:
    """A team for each side. Without partners, each seat is a team of one."""
    return list(dict(zip(table.sides, team_by_seat(table.seatings[0], table.sides), strict=True)).values())


def teams_of(table: TableInfo) -> list[Team]:
    """The distinct partnerships; none if everyone plays alone, or all together."""
    return sorted(set(sides_of(table))) if table.has_partners else []


def name(labels: Sequence[str], team: Team) -> str:
    """`a with b`, or for a large team `a with b ×4`."""
    seats = Counter(team).items() if len(team) > 2 else [(entrant, 1) for entrant in team]
    return " with ".join(labels[entrant] + f" ×{count}" * (count > 1) for entrant, count in seats)


def is_between_teams(table: TableInfo) -> bool:
    """Partners share each win, so their own rates cannot rank them."""
    return any(len(set(team)) > 1 for team in teams_of(table))


def contenders(table: TableInfo) -> list[str]:
    return [name(table.labels, team) for team in teams_of(table)] if is_between_teams(table) else table.labels
