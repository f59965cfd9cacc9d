"""The speed of users' rule files and games. Every figure is a median of alternating pairs."""

import importlib
import random
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from statistics import mean, median
from typing import Any

from simulator.checks.strategies import play_checked
from simulator.play.batch import Batch, empty_log
from simulator.play.tailoring import compile_tailored
from simulator.runs.read.ledger import Ledger
from simulator.runs.store.log import Log, LogWriter, Stretch
from simulator.runs.store.record import record_of
from simulator.studies.plan import make_plan
from simulator.studies.study import parse_study
from simulator.studies.tables import setup_of

from .measuring import run_sections, show, summary

EXAMPLES = Path(__file__).parents[1] / "examples"
SECONDS = 0.2  # of each timing
PAIRS = 9
SAMPLED_GAMES = 10_000
CHUNK_GAMES = 100_000  # as in a run
OPEN_SPIEL_DEALS = 10

# Each file with the setting that turns it on.
SKIPBO = {
    "late_wilds": {"wild_from": 3},
    "forced_stock": {"forced_stock": True},
    "late_refill": {"refill_at_end": True},
    "covered_wilds": {"cover_wilds": True},
    "tidy_discards": {"tidy_discards": True},
    "shared_stock": {"shared_stock": True},
    "wilds_spent": {},
}
SANTOSKA = {
    "wrong_stop": {"wrong_stop_factor": 2},
    "no_reshuffle": {"reshuffle": False},
    "vertical_pairs": {"vertical_only": True},
    "peek": {"peek": True},
    "any_level": {"any_level": True},
    "open_bottom_row": {"open_bottom_row": True},
    "cleared_columns": {"clear_columns": True},
    "blind_swap": {"blind_swap": True},
}
# Each game with its rules, and OpenSpiel's name for it under the nearest rules that it has. Its Pig may hold
# on no points, and must once they win.
GAMES = {
    EXAMPLES / "games/pig.py": ({}, "pig"),
    EXAMPLES / "games/kuhn.py": ({}, "kuhn_poker"),
    EXAMPLES / "games/hearts.py": ({"deals": 1}, "hearts(qs_breaks_hearts=false)"),
    Path(__file__).parent / "games/noughts.py": ({}, "tic_tac_toe"),
}


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


class Timing:
    """A long run's work on one thread: its own kernel, the tally and the log.

    Start-up is left out, since it would pull every ratio towards 1.
    """

    def __init__(self, game: str | Path, strategy: str, rules: Mapping[str, object], *files: Path) -> None:
        study = {"game": game, "strategies": [strategy], "with": [*files], "rules": rules, "games": 10**9}
        plan = make_plan(parse_study(study))
        self._record = record_of(plan, "")
        self.setup = setup_of(plan.study.game, plan.tables[0], plan.sources, 0)
        self.kernel = compile_tailored(self.setup)
        batch, moves = self.batch(range(SAMPLED_GAMES)), 0
        for deal in batch.deals:
            batch.harness.end_deal = deal + 1
            batch.play()
            moves += batch.state.moves_made
        self.moves_a_game = moves / SAMPLED_GAMES
        self._games = SAMPLED_GAMES
        for _ in range(2):
            self._games = round(SECONDS * self.moves_per_cpu_second() / self.moves_a_game)

    def batch(self, deals: range) -> Batch:
        batch = Batch(self.setup, deals)
        batch.tailored = self.kernel
        return batch

    def _play(self, ledger: Ledger, writer: LogWriter) -> None:
        for first in range(0, self._games, CHUNK_GAMES):
            batch = play_checked(self.batch(range(first, min(first + CHUNK_GAMES, self._games))))
            writer.add(stretch := Stretch(0, batch.played, batch.columns()))
            ledger.add(stretch)
            writer.flush_if_due()
        writer.flush()

    def moves_per_cpu_second(self) -> float:
        with tempfile.TemporaryDirectory(dir=".") as folder:
            writer = LogWriter(Log(Path(folder), ""), empty_log(self._record.game))
            seconds = cpu_seconds(partial(self._play, Ledger(self._record, [], []), writer))
        return self._games * self.moves_a_game / seconds


def compare(name: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    pairs = [(ours(), theirs()) for _ in range(PAIRS)]
    speeds = " against ".join(f"{median(side) / 1e6:.1f}M" for side in zip(*pairs, strict=True))
    show(name, f"{summary([one / other for one, other in pairs])}, {speeds}")


@cache
def plain(game: str) -> Callable[[], float]:
    return Timing(game, "greedy", {}).moves_per_cpu_second


def beside_base(game: str, settings: Mapping[str, Mapping[str, object]]) -> None:
    for name, on in settings.items():
        for rules in [on, {}] if on else [on]:
            ruled = Timing(game, "greedy", rules, EXAMPLES / "rules" / f"{name}.py")
            told = " ".join(f"{option}={value}".lower() for option, value in rules.items())
            compare(f"{name}.py {told or 'switched off' * bool(on)}", ruled.moves_per_cpu_second, plain(game))


def skipbo() -> None:
    """Skip-Bo: greedy's moves per CPU second with a rule file, over those without"""
    beside_base("skipbo", SKIPBO)


def santoska() -> None:
    """Santoska: greedy's moves per CPU second with a rule file, over those without"""
    beside_base("santoska", SANTOSKA)


def kit() -> None:
    """Skip-Bo: greedy's moves per CPU second in skip_bo.py, over those in the built-in game"""
    ours = Timing(EXAMPLES / "games/skip_bo.py", "greedy", {})
    compare("skip_bo.py", ours.moves_per_cpu_second, plain("skipbo"))


class OpenSpiel:
    """One step of its search plays many games as random rollouts, and never returns to Python.

    It takes a die's fall or a card's deal for a move too. We count only the players' own, on both sides.
    """

    def __init__(self, pyspiel: Any, name: str) -> None:
        self._pyspiel, self._game = pyspiel, pyspiel.load_game(name)
        self._bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(self._game.num_players())]
        self._start = self._game.new_initial_state()
        if name.startswith("hearts"):
            self._start.apply_action(1)  # to the left, as in our first deal
        self._dealt = [self._deal(random.Random(seed)) for seed in range(OPEN_SPIEL_DEALS)]
        ends = self._played(self._start, SAMPLED_GAMES // 5)
        self._moves_a_game = mean(sum(step.player >= 0 for step in state.full_history()) for state in ends)
        self._rollouts = 100
        self._rollouts = round(SECONDS / self._seconds_a_rollout() / OPEN_SPIEL_DEALS)
        self._seconds_a_deal = self._time_deals() if self._start.is_chance_node() else 0

    def _deal(self, dice: random.Random) -> Any:
        state = self._start.clone()
        while state.is_chance_node():
            state.apply_action(dice.choice(state.legal_actions()))
        return state

    def _played(self, start: Any, count: int) -> list[Any]:
        states = [start.clone() for _ in range(count)]
        for seed, state in enumerate(states):
            self._pyspiel.evaluate_bots(state, self._bots, seed)
        return states

    def _time_deals(self) -> float:
        """Its search cannot start before the deal. So this is from its loop over one game.

        That is timed with all the cards to deal and with only the last, and all other costs cancel out.
        """
        cards, late = self._dealt[0].history()[len(self._start.history()) :], self._start.clone()
        for card in cards[:-1]:
            late.apply_action(card)
        games = round(2000 / self._moves_a_game)
        pairs = (
            [cpu_seconds(partial(self._played, start, games)) for start in (self._start, late)]
            for _ in range(200)
        )
        return median(whole - rest for whole, rest in pairs) / games * len(cards) / (len(cards) - 1)

    def _seconds_a_rollout(self) -> float:
        rollouts = self._pyspiel.RandomRolloutEvaluator(self._rollouts, 0)
        search = self._pyspiel.MCTSBot(self._game, rollouts, 1.0, 1, 100, False, 0, False)
        return mean(cpu_seconds(partial(search.mcts_search, dealt)) for dealt in self._dealt) / self._rollouts

    def moves_per_cpu_second(self) -> float:
        return self._moves_a_game / (self._seconds_a_deal + self._seconds_a_rollout())


def games() -> None:
    """Users' games: moves per CPU second of random play, over those of rollouts in OpenSpiel's C++ loop"""
    try:
        pyspiel = importlib.import_module("pyspiel")
    except ImportError:
        show("skipped", "OpenSpiel is not installed: pip install open_spiel")
        return
    for file, (rules, name) in GAMES.items():
        ours, theirs = Timing(file, "random", rules), OpenSpiel(pyspiel, name)
        compare(file.name, ours.moves_per_cpu_second, theirs.moves_per_cpu_second)


if __name__ == "__main__":
    run_sections({"skipbo": skipbo, "santoska": santoska, "kit": kit, "games": games}, __doc__)
