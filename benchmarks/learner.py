"""The learner's strength at the default effort, and the speed of its training and its play."""

import os
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from .measuring import Cost, cardsim, fresh_run, run_sections, show, summary
from .user_files import EXAMPLES, SANTOSKA, SKIPBO

SEEDS = range(int(os.environ.get("SEEDS", 3)))
NOUGHTS = Path(__file__).parent / "games/noughts.py"
SKIPBO_10, SMALL_GRID = "skipbo --rule stock=10", "santoska --rule levels=2 --rule columns=3"
OPTIMAL = """
import numpy as np
from pig import bank, game, roll

HOLDS = np.load("holds.npy")

@game.strategy
def optimal(view):
    return bank() if HOLDS[view.banked(view.me), view.banked(1 - view.me), view.pot] else roll()
"""
BETS = """
from kuhn import bet, game

@game.measure
def held(state, seat) -> int:
    return state.hand[seat].highest

@game.measure
def bets(table, move) -> int:
    return (move.kind == bet.kind) << table.turn - 1
"""
IDLE = """
from simulator.kit import Options, option, rule

class Idle(Options):
    idle: bool = option(False, "Changes nothing")

@rule.after_turn
def nothing(table, options: Idle):
    pass
"""


def example(name: str) -> str:
    return f"'{EXAMPLES}/games/{name}.py'"


def learned(table: str, seed: int, more: str = "") -> Cost:
    """Into mine.npz."""
    cardsim(f"learn {table} mine.npz --effort 0.001")  # compiles
    return cardsim(f"learn {table} mine.npz --seed {seed} {more}")


def win_rate(table: str, rival: str, games: int = 20_000, player: str = "mine.npz") -> float:
    [played] = fresh_run(f"{table} -s {player} -s {rival} --games {games}").json["tables"]
    return float(played["strategies"][0]["win_rate"])


def over_seeds(name: str, table: str, figure: Callable[[], float]) -> None:
    seconds, figures = zip(*((learned(table, seed).seconds, figure()) for seed in SEEDS), strict=True)
    each = ", ".join(f"{one:.3f}" for one in figures)
    show(name, f"{median(figures):.3f} ({each}), trained in {median(seconds):.0f} s")


def cards() -> None:
    """The learner's share of the wins: the median of its trainings, and each"""
    for name, table, rival, games in (
        ("Love Letter, 2 players", example("love_letter"), "sensible", 20_000),
        ("No Thanks!, 3 players", f"{example('no_thanks')} --players 3", "sensible", 20_000),
        ("Hearts", f"{example('hearts')} --players 4", "sensible", 2000),
        ("Skip-Bo, stock 10", SKIPBO_10, "greedy", 20_000),
        ("Santoska, 2×3", SMALL_GRID, "greedy", 20_000),
        ("Santoska, 3×4", "santoska --rule levels=3 --rule columns=4", "greedy", 20_000),
    ):
        over_seeds(f"{name}, against {rival}", table, lambda t=table, r=rival, g=games: win_rate(t, r, g))


def optimal_holds(target: int = 100) -> np.ndarray:
    """By value iteration, for the points of the player, the points of the rival, and the pot."""
    mine, theirs, pot = np.ogrid[:target, :target, : target + 6]
    chances, has_won = np.ones((target, target, target + 12)), mine + pot >= target
    for _ in range(300):
        passing = 1 - chances[:, :, 0].T
        rolling = (
            passing[:, :, None] + sum(chances[:, :, die : die + target + 6] for die in range(2, 7))
        ) / 6
        holding = np.where(pot > 0, passing[np.minimum(mine + pot, target - 1), theirs], 0)
        chances[:, :, : target + 6] = np.where(has_won, 1, np.maximum(rolling, holding))
    return has_won | (holding > rolling)


def lost_to_perfect() -> float:
    cardsim(f"run {NOUGHTS} -s mine.npz -s perfect --games 20k --out noughts-{(out := os.urandom(4).hex())}")
    return float((pd.read_parquet(f"noughts-{out}/games")["winners"] != 0).mean())


def lost_to_best_reply() -> float:
    """Exactly, from how often it bets with each card in two million hands against `random`."""
    chances, out = {}, os.urandom(4).hex()
    for seat, order in enumerate(("-s mine.npz -s random", "-s random -s mine.npz")):
        cardsim(f"run {example('kuhn')} {order} --with bets.py --seats fixed --games 1M --out {out}-{seat}")
        log = pd.read_parquet(f"{out}-{seat}/games")
        bets, card = log["bets_0"] + log["bets_1"], log[f"held_{seat}"] - 1
        for before, turn in ((0, 0), (2, 2)) if seat == 0 else ((0, 1), (1, 1)):
            met = bets % (1 << turn) == before
            by_card = (bets[met] // (1 << turn) % 2).groupby(card[met])
            chances[seat, before] = by_card.mean().reindex(range(3), fill_value=0)
    opens, calls_late, raises, calls = (chances[key].to_numpy() for key in ((0, 0), (0, 2), (1, 0), (1, 1)))
    total = 0.0
    for card in range(3):
        shown = np.sign(card - np.arange(3))
        other = np.abs(shown)
        answer = max(2 * shown @ raises, -other @ raises)
        total += max(2 * shown @ calls + other @ (1 - calls), shown @ (1 - raises) + answer)
        raising = (1 - opens) @ (2 * shown * calls_late + other * (1 - calls_late))
        total += max(shown @ (1 - opens), raising) + max(2 * shown @ opens, -other @ opens)
    return total / 12


def solved() -> None:
    """Against the best play that there is: the median of its trainings, and each"""
    np.save("holds.npy", optimal_holds())
    Path("optimal.py").write_text(OPTIMAL)
    Path("bets.py").write_text(BETS)
    over_seeds("Pig: games won", example("pig"), lambda: win_rate(example("pig"), "optimal.py", 200_000))
    over_seeds("Tic-tac-toe: games lost", str(NOUGHTS), lost_to_perfect)
    over_seeds("Kuhn poker: chips lost in a hand", example("kuhn"), lost_to_best_reply)


def rules() -> None:
    """Its share of the wins under each example rule, against the game's good player"""
    for game, settings, rival in ((SKIPBO_10, SKIPBO, "planner"), (SMALL_GRID, SANTOSKA, "counter")):
        for name, setting in ((name, setting) for name, setting in settings.items() if setting):
            table = f"{game} --with '{EXAMPLES}/rules/{name}.py' --rule {setting}"
            over_seeds(
                f"{name}.py {setting}", table, lambda table=table, rival=rival: win_rate(table, rival, 10_000)
            )


def effort() -> None:
    """Its share of the wins at efforts of 0.25, 1 and 4, from one training each"""
    for table in (SKIPBO_10, SMALL_GRID):
        for rival in ("greedy", "champion"):
            rates = (win_rate(table, rival, 10_000, f"learner:effort={one}") for one in (0.25, 1, 4))
            show(f"{table.split()[0]}, against {rival}", ", ".join(f"{one:.3f}" for one in rates))


def searching() -> None:
    """The share of the wins of a searcher that builds on it, against the learner itself"""
    for name, table, games in (
        ("Skip-Bo, stock 10", SKIPBO_10, 600),
        ("Santoska, 2×3", SMALL_GRID, 600),
        ("No Thanks!, 3 players", f"{example('no_thanks')} --players 3", 900),
        ("Love Letter, 2 players", example("love_letter"), 2000),
    ):
        line = f"{table} -s searcher:base=learner,effort=0.25 -s learner --games {games}"
        searcher = fresh_run(line).json["tables"][0]["strategies"][0]
        show(name, "{win_rate:.3f} ({low:.3f} to {high:.3f})".format(**searcher))


def false_alarms() -> None:
    """The verdicts on a rule that changes nothing. Each target of Pig has trainings of its own"""
    Path("idle.py").write_text(IDLE)
    line = f"compare {example('pig')} --with idle.py --variant idle=true --effort 0.1 --no-exploits --json"
    for seed in range(20):
        found = cardsim(f"{line} --rule target={81 + seed} --seed {seed}").json
        show(f"seed {seed}", ", ".join(one["verdict"] for one in found["comparisons"]))


def commands() -> None:
    """Seconds for a default command under a user's rule, with nothing compiled or trained yet"""
    rule = f"skipbo --with '{EXAMPLES}/rules/late_wilds.py'"
    for name, line in (
        ("compare", f"{rule} --variant wild_from=3"),
        ("design", f"{rule} --rule wild_from=3 --want minutes=10..15 --most skill"),
        ("playtest", f"{rule} --rule wild_from=3"),
    ):
        show(name, f"{cardsim(f'{name} {line}', {'CARDSIM_CACHE': f'{Path.cwd()}/{name}'}).seconds:.0f}")


def games_a_second(line: str, games: int) -> float:
    """Of CPU time, less that of a command which plays hardly any."""
    idle, cost = [fresh_run(f"{line} --jobs 1 --games {count}") for count in (6, 6, 6 + games)][1:]
    return games / (cost.cpu_seconds - idle.cpu_seconds)


def speed() -> None:
    """Skip-Bo, stock 10: games per CPU second over the searcher's"""
    learned(SKIPBO_10, 0, "--effort 0.1")
    ours, theirs = (
        games_a_second(f"{SKIPBO_10} -s {player} -s greedy", games)
        for player, games in (("mine.npz", 40_000), ("searcher", 200))
    )
    show("against greedy", f"{ours / theirs:.0f}, {ours:,.0f} against {theirs:,.0f}")


def rates() -> None:
    """Thousands of decisions trained and games played in a CPU second, and two cores over one"""
    for name, table, rivals, effort, games in (
        ("Kuhn poker", example("kuhn"), "random", 0.3, 3_000_000),
        ("Pig", example("pig"), "hold", 0.15, 90_000),
        ("Love Letter, 2 players", f"{example('love_letter')} --players 2", "sensible", 0.15, 60_000),
        ("No Thanks!, 3 players", f"{example('no_thanks')} --players 3", "sensible", 0.15, 36_000),
        ("Skip-Bo, stock 10", SKIPBO_10, "greedy", 0.06, 18_000),
        ("Santoska, 2×3", SMALL_GRID, "greedy", 0.15, 12_000),
    ):
        trained, played, cores = [], [], []
        line = f"learn {table} mine.npz --json"
        for _ in SEEDS:
            _, idle, one, two = (
                cardsim(f"{line} --effort {share} --jobs {jobs}")
                for share, jobs in ((0.001, 2), (0.001, 1), (effort, 1), (effort, 2))
            )
            decisions = one.json["decisions"] - idle.json["decisions"]
            trained.append(decisions / (one.cpu_seconds - idle.cpu_seconds) / 1000)
            cores.append((one.seconds - idle.seconds) / (two.seconds - idle.seconds))
            played.append(games_a_second(f"{table} -s mine.npz -s {rivals}", games) / 1000)
        show(name, f"{median(trained):,.0f} decisions, {median(played):,.1f} games, {summary(cores)}")


if __name__ == "__main__":
    sections = cards, solved, rules, effort, searching, false_alarms, commands, speed, rates
    run_sections({one.__name__: one for one in sections}, __doc__)
