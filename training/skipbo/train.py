"""Trains one of `champion`'s scorers by TD(lambda). Run it as `python -m training.skipbo.train`."""

import argparse
import ctypes
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from simulator.core.state import WON
from simulator.loading.strategies import installed_strategy
from simulator.play.batch import Batch, Player, Setup
from strategies.skipbo._network import FOLDER, SCALE, TO_DISCARD, TURN_OVER, stack

from .learner import MOST_ENTRIES, Desk, learner
from .network import MINIBATCH, Network, Samples
from .tables import GAME, SELF, TABLES, Table, full_rules

DISCOUNT = 0.95  # for each turn
LAMBDA = 0.3  # for each decision
WIN = 2.0  # in stock cards
SEATS_PER_ROUND = 48
REMEMBERED = 600_000
REPLAYS = 2


@numba.njit  # type: ignore[untyped-decorator]
def _targets(
    entries: Any, winners: NDArray[np.int32], finished: NDArray[np.bool_], pace: float, stall_cost: float
) -> Any:
    """The lambda-return of each entry. `pace` is the usual gain in a turn, which is no credit to any move."""
    targets = np.empty(len(entries), np.float32)
    games, leads, returns = np.full(8, -1), np.zeros(8), np.zeros(8)
    for index in range(len(entries) - 1, -1, -1):
        entry = entries[index]
        seat, game = entry.seat, entry.game
        if entry.phase == TO_DISCARD:
            targets[index] = entry.score
            continue
        if games[seat] == game:
            target = leads[seat] - entry.lead + returns[seat]
            target = DISCOUNT * (target - pace) if entry.phase == TURN_OVER else target
        elif not finished[game]:
            target = -stall_cost
        else:
            target = WIN if winners[game] >> seat & 1 else -WIN - entry.catch_up
        targets[index] = target
        games[seat], leads[seat] = game, entry.lead
        returns[seat] = LAMBDA * target + (1 - LAMBDA) * entry.score
    return targets


class Trainer:
    def __init__(self, network: Network, seed: int, stall_cost: float) -> None:
        self.stall_cost = stall_cost
        self.network, self.seed, self.rng = network, seed, np.random.default_rng(seed)
        self.desk = Desk()
        self.entries = np.ctypeslib.as_array(self.desk.entries)
        self.learner = learner.strategy.using({"desk": ctypes.addressof(self.desk)})
        self.samples, self.sample_count, self.deals = Samples.room_for(REMEMBERED), 0, 0
        self.paces: dict[tuple[str, int], float] = defaultdict(float)
        self.results: dict[str, list[float]] = defaultdict(list)

    def _setup(self, table: Table) -> Setup:
        players = [Player("learner", self.learner, {})]
        seatings = [(0,) * table.players]
        if table.opponent != SELF:
            players.append(Player(table.opponent, installed_strategy(GAME, table.opponent), {}))
            sides = GAME.sides(full_rules(table), table.players)
            seatings = [tuple(int(side != mine) for side in sides) for mine in sorted(set(sides))]
        return Setup(GAME, full_rules(table), tuple(players), tuple(seatings), self.seed)

    def play(self, table: Table) -> dict[str, NDArray[Any]]:
        weights = stack(*self.network.rounded())
        self.desk.weights = weights.ctypes.data
        deals = range(self.deals, self.deals + SEATS_PER_ROUND // table.players)
        setup, self.deals = self._setup(table), deals.stop
        self.desk.opening_seats, self.desk.games, self.desk.entry_count = len(setup.seatings), 0, 0
        batch = Batch(setup, deals)
        if not batch.play() or self.desk.entry_count == MOST_ENTRIES:
            raise RuntimeError(f"The games at {table} were not all recorded (fault {batch.harness.fault}).")
        log = batch.columns()
        took_part = log["turns"] > log["seating"]  # A game can be over before the learner's first turn.
        return {name: column[took_part] for name, column in log.items()}

    def _pace(self, table: Table, entries: Any) -> float:
        if table.opponent == SELF:
            return 0.0
        ends = entries[entries["phase"] == TURN_OVER]
        gains = np.diff(ends["lead"])[np.diff(ends["game"]) == 0]
        key = (table.opponent, table.players)
        self.paces[key] += 0.05 * (gains.sum() / max(len(gains), 1) - self.paces[key])
        return self.paces[key]

    def learn(self, table: Table, rate: float) -> None:
        log = self.play(table)
        entries = self.entries[: self.desk.entry_count]
        finished = log["outcome"] == WON
        pace = self._pace(table, entries[["phase", "lead", "game"]])
        targets = _targets(entries, log["winners"], finished, pace, self.stall_cost)
        places = (self.sample_count + np.arange(len(entries))) % REMEMBERED
        columns = entries["features"], entries["feature_count"], entries["phase"], targets
        for store, column in zip(self.samples, columns, strict=True):
            store[places] = column
        self.sample_count += len(entries)
        shape = (REPLAYS * len(entries) // MINIBATCH, MINIBATCH)
        picks = self.rng.integers(min(self.sample_count, REMEMBERED), size=shape)
        self.results["error"].append(self.network.fit(self.samples, picks, rate))
        self.results["unfinished"].append(1 - finished.mean())
        if table.opponent != SELF:
            self.results[table.opponent].append((log["winners"] >> log["seating"] & 1).mean())

    def report(self) -> str:
        means = {name: float(np.mean(values)) for name, values in sorted(self.results.items())}
        self.results.clear()
        some = np.arange(min(self.sample_count, REMEMBERED))[-50_000:]
        means["widest sum"] = self.network.widest_sum(self.samples, some)
        return "  ".join(f"{name} {mean:.4f}" for name, mean in means.items())


def read_network(path: Path) -> Network:
    with np.load(path) as stored:
        return Network(stored["rows"] / SCALE, stored["heads"] / SCALE)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorer", choices=TABLES)
    parser.add_argument(
        "--rounds", type=int, required=True, help="batches of games, each followed by fitting"
    )
    parser.add_argument("--rate", type=float, default=1e-3, help="the learning rate, which falls to 0")
    parser.add_argument("--stall-cost", type=float, default=8.0, help="of an unfinished game, in stock cards")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--start", type=Path, help="weights to start from, instead of random ones")
    parser.add_argument("--out", type=Path, help="default: the file that champion loads")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    start, rounds = arguments.start, arguments.rounds
    network = read_network(start) if start else Network.untrained(np.random.default_rng(arguments.seed))
    trainer = Trainer(network, arguments.seed, arguments.stall_cost)
    for done in range(rounds):
        trainer.learn(TABLES[arguments.scorer](trainer.rng), arguments.rate * (1 - done / rounds))
        if (done + 1) % max(rounds // 10, 1) == 0:
            print(f"{done + 1:6} rounds {time.process_time():5.0f} s  {trainer.report()}", flush=True)
    rows, heads = network.rounded()
    np.savez_compressed(arguments.out or FOLDER / f"{arguments.scorer}.npz", rows=rows, heads=heads)


if __name__ == "__main__":
    main()
