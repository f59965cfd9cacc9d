"""How fast each built-in strategy plays itself, with two players and the usual rules."""

from collections.abc import Mapping
from statistics import median

from .measuring import cardsim, fresh_run, run_sections, show

SECONDS = 3  # of play, in each run
RUNS = 3


def games_for(game: str, name: str, env: Mapping[str, str] | None = None) -> int:
    """As many as it plays in `SECONDS`. It also compiles."""
    estimate = cardsim(f"run {game} -s {name} --games 1M --jobs 1 --dry-run --json", env).json
    return int(SECONDS * estimate["games"] / estimate["estimated_seconds"])


def games_per_cpu_second(game: str, name: str, games: int, env: Mapping[str, str] | None = None) -> float:
    """Start-up is left out, since it would depend on the size of the run."""
    idle, cost = (fresh_run(f"{game} -s {name} --games {count} --jobs 1", env) for count in (1, games + 1))
    return games / (cost.cpu_seconds - idle.cpu_seconds)


def self_play(game: str) -> None:
    for name in (listed["name"] for listed in cardsim(f"strategies {game} --json").json):
        games = games_for(game, name)
        show(name, f"{median(games_per_cpu_second(game, name, games) for _ in range(RUNS)):9,.0f}")


def skipbo() -> None:
    """Skip-Bo: self-play games per CPU second, log included"""
    self_play("skipbo")


def santoska() -> None:
    """Santoska: self-play matches per CPU second, log included"""
    self_play("santoska")


if __name__ == "__main__":
    run_sections({"skipbo": skipbo, "santoska": santoska}, __doc__)
