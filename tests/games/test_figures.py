"""`greedy` self-play agrees with figures from an independent program for the same rules."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from simulator.core.state import CAPPED, STALLED

from .tables import Table

FIGURES = json.loads(Path(__file__).with_name("figures.json").read_text(encoding="utf-8"))["tables"]
MOST_GAMES = 100_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "figure", FIGURES, ids=lambda f: f"{f['game']}, {f['players']} players, {f['rules']}"
)
def test_greedy_self_play(figure):
    games = min(figure["games"] // 2, MOST_GAMES)
    log = Table(figure["game"], ["greedy"] * figure["players"], figure["rules"], seed=1).log(range(games))
    allowed = 4 * math.sqrt(1 / games + 1 / figure["games"])

    for length in {"turns", "rounds"} & set(figure):
        values, spread = log[length].astype(float), figure[f"{length}_sd"]
        assert values.mean() == pytest.approx(figure[length], abs=allowed * spread), length
        spread_of_spread = np.std((values - values.mean()) ** 2) / (2 * values.std())
        rounding = 0.005
        assert values.std() == pytest.approx(spread, abs=allowed * spread_of_spread + rounding), length

    for name, outcome in {"stalled": STALLED, "capped": CAPPED}.items():
        share = np.mean(log["outcome"] == outcome)
        pooled = (share * games + figure[name] * figure["games"]) / (games + figure["games"])
        assert share == pytest.approx(figure[name], abs=allowed * math.sqrt(pooled * (1 - pooled))), name

    for seat, expected in enumerate(figure["seats"]):
        wins = (log["winners"] >> seat & 1) / np.maximum(np.bitwise_count(log["winners"]), 1)
        assert wins.mean() == pytest.approx(expected, abs=allowed * wins.std()), f"seat {seat}"
