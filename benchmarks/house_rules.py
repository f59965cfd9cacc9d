"""What each rule option costs in speed. Every figure is a median of alternating pairs."""

import tempfile

import simulator

from .measuring import Cost, cardsim, run_sections, show, summary

MOVES = 30_000_000  # in each run
PAIRS = 3
SAMPLED_DEALS = 20

# Each option at the ends of its range, or as near as the deck allows.
SKIPBO = [
    *("stock=1", "stock=5", "stock=60", "hand=1", "hand=10", "build_piles=1", "build_piles=8"),
    *("discard_piles=1", "discard_piles=8", "copies=5", "copies=24", "wilds=0", "wilds=48"),
    *("top_rank=5", "refill=false", "recycle=at_once", "discard_wilds=false", "wild_on_wild=false"),
    *("forced_ones=true", "stall_winner=smallest_stock", "teams=true players=4", "target_score=500"),
]
SANTOSKA = [
    *("levels=8", "columns=8", "same_suit=true", "santos=0", "santos=24", "values=[0..15]", "copies=2"),
    *("copies=16", "limit=10", "limit=1000", "exact_win=false", "elimination=false"),
    *("arriba_costs_turn=true", "stop_costs_turn=true", "stop_anywhere=true", "last_turn=false"),
    "stopper_penalty=20",
]
MOVE_EVENTS = {
    "skipbo": {"play", "discard", "pass"},
    "santoska": {"take", "draw", "place", "throw", "arriba", "stop", "carry_on"},
}


class Timing:
    def __init__(self, game: str, rules: str) -> None:
        self._line = f"run {game} --jobs 1 --json " + " ".join(f"--rule {rule}" for rule in rules.split())
        # The log counts turns and not moves, so the moves in a turn come from some replays.
        sample = self._run(1000).json
        replays = (simulator.replay(sample["out"], deal=deal) for deal in range(SAMPLED_DEALS))
        kinds = [event["event"] for replay in replays for event in replay.events]
        self._moves_a_turn = sum(kind in MOVE_EVENTS[game] for kind in kinds) / kinds.count("turn")
        self._games = round(MOVES / self._moves_a_turn / sample["tables"][0]["turns"]["mean"])

    def _run(self, games: int) -> Cost:
        return cardsim(f"{self._line} --games {games} --out {tempfile.mkdtemp(dir='.')}")

    def moves_per_cpu_second(self) -> float:
        """Start-up is left out, since it would pull every ratio towards 1."""
        idle, cost = self._run(1), self._run(self._games)
        moves = self._games * cost.json["tables"][0]["turns"]["mean"] * self._moves_a_turn
        return moves / (cost.cpu_seconds - idle.cpu_seconds)


def compare(game: str, changes: list[str]) -> None:
    usual = Timing(game, "")
    for rules in changes:
        changed = Timing(game, rules)
        ratios = [changed.moves_per_cpu_second() / usual.moves_per_cpu_second() for _ in range(PAIRS)]
        show(rules, summary(ratios))


def skipbo() -> None:
    """Skip-Bo: greedy's moves per CPU second, over those under the usual rules"""
    compare("skipbo", SKIPBO)


def santoska() -> None:
    """Santoska: greedy's moves per CPU second, over those under the usual rules"""
    compare("santoska", SANTOSKA)


if __name__ == "__main__":
    run_sections({"skipbo": skipbo, "santoska": santoska}, __doc__)
