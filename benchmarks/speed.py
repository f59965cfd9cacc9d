"""cardsim's speed beside the C baseline. Every figure is a median of alternating pairs."""

import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import median
from timeit import repeat
from typing import NamedTuple

from simulator.compiler.cache import machine_code
from simulator.core.game import Game
from simulator.core.harness import copy_state, harness_of, new_state, used_size
from simulator.core.primitives.structs import address_of, call, struct_at
from simulator.games import find_game, game_names
from simulator.play.tailoring import compile_tailored
from simulator.studies.tables import one_table

from .measuring import Cost, cardsim, fresh_run, measure, run_sections, show, summary

REPOSITORY = Path(__file__).parent.parent
HEADLINE_SECONDS, OTHER_SECONDS = 15, 8  # of the baseline's, for each run
HEADLINE_PAIRS, OTHER_PAIRS = 5, 3
COPIES = 10_000_000
THREAD_PAIRS = 7  # each takes four timings, and so is noisier


class Table(NamedTuple):
    game: str
    players: int
    rules: dict[str, int]  # in the order of the baseline's arguments

    def __str__(self) -> str:
        return f"{self.game}, {self.players} players, " + " ".join(f"{k} {v}" for k, v in self.rules.items())

    @property
    def flags(self) -> str:
        rules = " ".join(f"--rule {name}={value}" for name, value in self.rules.items())
        return f"{self.game} --players {self.players} {rules}"


def skipbo(players: int, stock: int) -> Table:
    return Table("skipbo", players, {"stock": stock})


def santoska(players: int, levels: int, columns: int) -> Table:
    return Table("santoska", players, {"levels": levels, "columns": columns})


HEADLINES = (skipbo(2, 30), santoska(4, 3, 4))
OTHERS = (
    skipbo(2, 10),
    skipbo(4, 30),
    skipbo(6, 20),
    santoska(2, 2, 3),
    santoska(2, 4, 5),
    santoska(8, 2, 4),
)


@cache
def baseline_program(game: str) -> Path:
    source, program = REPOSITORY / "benchmarks" / "baseline" / f"{game}.c", Path(game).absolute()
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)
    return program


def baseline(table: Table, games: int) -> Cost:
    return measure([baseline_program(table.game), *map(str, (table.players, *table.rules.values(), games))])


def tailor(table: Table, spec: str) -> None:
    """Leaves in the cache the kernel that the table's first long run would."""
    compile_tailored(one_table(find_game(table.game), [spec], table.rules, table.players).setup)


def games_for(table: Table, seconds: float) -> int:
    """Also compiles both programs."""
    fresh_run(f"{table.flags} --games 10")
    tailor(table, "greedy")
    return int(round(seconds * baseline(table, 20_000).json["games_per_cpu_second"], -3))


def show_pairs(name: str, pairs: int, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    rates = [(ours(), theirs()) for _ in range(pairs)]
    ratios = [one / other for one, other in rates]
    first, second = map(median, zip(*rates, strict=True))
    show(name, f"{summary(ratios)}  {first:>9,.0f} against {second:>9,.0f}")


def beside_baseline(table: Table, seconds: float, pairs: int) -> None:
    games = games_for(table, seconds)
    show_pairs(
        str(table),
        pairs,
        lambda: games / fresh_run(f"{table.flags} --games {games} --jobs 1").cpu_seconds,
        lambda: baseline(table, games).json["games_per_cpu_second"],
    )


def headlines() -> None:
    """Games per CPU second of the whole command, log included, over the baseline's"""
    for table in HEADLINES:
        beside_baseline(table, HEADLINE_SECONDS, HEADLINE_PAIRS)


def tables() -> None:
    """The same at other tables"""
    for table in OTHERS:
        beside_baseline(table, OTHER_SECONDS, OTHER_PAIRS)


def user_file() -> None:
    """Games per CPU second of a copy of greedy in a user's file, over the built-in's"""
    for table in HEADLINES:
        copy = shutil.copy(REPOSITORY / "strategies" / table.game / "greedy.py", f"{table.game}_copy.py")
        games = games_for(table, OTHER_SECONDS)
        tailor(table, copy)
        short = [fresh_run(f"{table.flags} -s {spec} --games 1000").json for spec in (copy, "greedy")]
        if short[0]["tables"][0]["turns"] != short[1]["tables"][0]["turns"]:
            raise SystemExit("The copy of greedy played other games.")

        def rate(spec: str, table: Table = table, games: int = games) -> float:
            return games / fresh_run(f"{table.flags} -s {spec} --games {games} --jobs 1").cpu_seconds

        show_pairs(str(table), OTHER_PAIRS, lambda copy=copy: rate(copy), lambda: rate("greedy"))


def threads() -> None:
    """The gain from two threads, over the gain from two baseline processes at once"""
    table = HEADLINES[0]
    games, ours, theirs = games_for(table, OTHER_SECONDS), [], []
    for _ in range(THREAD_PAIRS):
        one = fresh_run(f"{table.flags} --games {games} --jobs 1").seconds
        ours.append(2 * one / fresh_run(f"{table.flags} --games {2 * games} --jobs 2").seconds)
        alone = baseline(table, games).seconds
        with ThreadPoolExecutor(2) as pool:
            theirs.append(
                2 * alone / max(cost.seconds for cost in pool.map(baseline, [table] * 2, [games] * 2))
            )
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    show(str(table), f"{summary(ratios)}  a gain of {median(ours):.2f} against {median(theirs):.2f}")


def copier(game: Game) -> Callable[[int], int]:
    state_at = struct_at(game.state_type)

    def copy_often(address: int) -> int:
        state = state_at(address)
        for _ in range(COPIES):
            copy_state(state, harness_of(state).blanks)
        return 1

    return copy_often


def copies() -> None:
    """Nanoseconds to copy a position of two players"""
    for game in map(find_game, game_names()):
        state, source = new_state(game.state_type), game.state_type(players=2)
        harness_of(state).blanks, harness_of(state).used_size = address_of(source), used_size(source)
        copy_often = partial(call, machine_code(copier(game), "the loop"), address_of(state))
        show(
            f"{game.name}, {used_size(source):,} bytes",
            f"{median(repeat(copy_often, number=1)) / COPIES * 1e9:.0f}",
        )


def start_up() -> None:
    """Seconds for the whole process"""
    show("--help", f"{median(cardsim('--help').seconds for _ in range(5)):.2f}")
    for game in ("skipbo", "santoska"):
        warm = [fresh_run(f"{game} --games 100").seconds for _ in range(6)]
        show(f"100 games of {game}", f"{median(warm[1:]):.2f}")


if __name__ == "__main__":
    sections = (headlines, tables, user_file, threads, copies, start_up)
    run_sections({section.__name__: section for section in sections}, __doc__)
