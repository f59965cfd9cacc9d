import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reports.model import OwnMeasureInfo, Pace
from reports.render.summary import summarize
from reports.stats.analysis import Analysis
from reports.stats.intervals import Variety
from reports.stats.tally import Lengths, Tally

from . import synthetic as toy


def summary_of(table, tally, **fields):
    return summarize(Analysis(toy.run([table], **fields), [tally]))["tables"][0]


def test_batch_size_and_order_change_nothing():
    base = toy.table(["a", "b"], 3)
    variant = toy.table(["a", "b"], 3, index=1, variant="other", base=0, changes={"stock": 10})
    logs = [toy.play(table, 4000, strengths=[2, 1], stalls=0.03) for table in (base, variant)]
    rng = np.random.default_rng(1)

    def in_pieces(table, log):
        cuts = [0, 1, 2, *sorted(rng.choice(np.arange(3, 4000), 12, replace=False)), 4000]
        tally = Tally(table)
        for piece in rng.permutation(len(cuts) - 1):
            tally.add(toy.rows(log, slice(3 * cuts[piece], 3 * cuts[piece + 1])))
        return tally

    run = toy.run([base, variant])
    whole = [toy.tally_of(table, log) for table, log in zip(run.tables, logs, strict=True)]
    pieces = [in_pieces(table, log) for table, log in zip(run.tables, logs, strict=True)]
    assert json.dumps(summarize(Analysis(run, pieces))) == json.dumps(summarize(Analysis(run, whole)))
    assert [tally.digest for tally in pieces] == [tally.digest for tally in whole]


@pytest.mark.parametrize("labels", [["a"], ["a", "b"]])
@pytest.mark.parametrize("unit", [1, 0.25, 1_000_000])
def test_a_large_batch_of_short_games_counts_as_its_pieces_do(labels, unit):
    """A series that never varies in one piece is summed in another way."""
    payoff, rare = OwnMeasureInfo("pay", "", "fraction", True), OwnMeasureInfo("rare", "", "whole", False)
    table = toy.table(labels, 2, payoff=payoff, own_measures=(rare,), trainings=2)
    log, rng = toy.play(table, 40_000), np.random.default_rng(3)
    games, seatings = len(log["deal"]), len(table.seatings)
    log |= {name: np.full(games, 2) for name in ("trailing", "lead_changes", "margin", "rounds")}
    log |= {"turns": rng.integers(2, 4, games), "outcome": rng.binomial(1, 0.1, games)}
    log |= {"pay_0": unit * rng.integers(-1, 2, games).astype(float), "pay_1": np.full(games, -9e6)}
    log["rare"] = 7 + (np.arange(games) == 777)
    whole, pieces = toy.tally_of(table, log), Tally(table)
    for start in range(0, games, 5000 * seatings):
        pieces.add(toy.rows(log, slice(start, start + 5000 * seatings)))

    def insides(value):
        if isinstance(value, Tally | Lengths | Variety):
            value = vars(value)
        if isinstance(value, dict):
            return {key: insides(one) for key, one in value.items()}
        return value.tolist() if isinstance(value, np.ndarray) else value

    assert insides(whole) == insides(pieces)
    assert whole.total("turns") == log["turns"][log["outcome"] == 0].sum()
    assert whole.varieties["rare logged for all"].doubt and not whole.payoffs.doubt


def test_figures_agree_with_pandas():
    table = toy.table(["a", "b"], 4)
    log = toy.play(table, 3001, stalls=0.05)
    rng = np.random.default_rng(2)
    log["outcome"] = log["outcome"] * rng.integers(1, 3, len(log["deal"]))
    log["winners"] |= np.where(rng.random(len(log["deal"])) < 0.2, rng.integers(0, 16, len(log["deal"])), 0)
    found = summary_of(table, toy.tally_of(table, log), pace=Pace(7.5, 100))

    games = pd.DataFrame(log)
    games["minutes"] = (7.5 * games["turns"] + 100 * games["rounds"]) / 60
    finished = games[games["outcome"] == 0]
    won = pd.DataFrame({seat: games["winners"] // 2**seat % 2 for seat in range(4)})
    shares = won.div(won.sum(axis=1), axis=0).fillna(0)
    sitters = np.array(table.seatings)[games["seating"]]
    assert (found["games"], found["deals"]) == (12004, 3001)
    assert list(found["outcomes"].values()) == np.bincount(games["outcome"], minlength=5).tolist()
    assert found["fair_share"] == pytest.approx((games["winners"] > 0).mean() / 4)
    assert [seat["win_rate"] for seat in found["seats"]] == pytest.approx(shares.mean().tolist())
    for index, strategy in enumerate(found["strategies"]):
        rate = (shares * (sitters == index)).sum(axis=1) / strategy["seats"]
        assert strategy["win_rate"] == pytest.approx(rate.mean())
        by_deal = rate.groupby(games["deal"]).mean()
        assert 1 < (strategy["high"] - strategy["low"]) / (2 * 1.96 * by_deal.sem()) < 1.05
    for unit in ("turns", "rounds", "minutes"):
        lengths = finished[unit]
        expected = [lengths.mean(), lengths.std(), lengths.median(), lengths.quantile(0.95)]
        assert [found[unit][key] for key in ("mean", "sd", "median", "p95")] == pytest.approx(expected)

    decided = games[games["winners"] > 0]
    skill = found["strategies"][0]["win_rate"] - found["fair_share"]
    assert {key: measure["value"] for key, measure in found["measures"].items()} == pytest.approx(
        {
            "first_seat": shares[0].mean() - found["fair_share"],
            "skill": skill,
            "skill_ratio": (shares * (sitters == 0)).sum().sum() / (shares * (sitters != 0)).sum().sum() * 3,
            "skill_share": skill / (3 * found["fair_share"]),
            "stalls": (games["outcome"] > 0).mean(),
            "drawn_games": 0,
            "long_game": (finished["minutes"] > 1.5 * finished["minutes"].median()).mean(),
            "comeback": (decided["winners"] & decided["trailing"] > 0).mean(),
            "lead_changes": finished["lead_changes"].mean(),
            "margin": games["margin"][games["margin"] > 0].mean(),
        }
    )


def test_narrow_columns_give_the_same_figures():
    table = toy.table(["a", "b"], 7)
    log = toy.play(table, 100)
    narrow = {name: values.astype(np.int8) for name, values in log.items()}
    assert summary_of(table, toy.tally_of(table, narrow)) == summary_of(table, toy.tally_of(table, log))


def test_squares_of_the_longest_games_do_not_overflow():
    table = toy.table()
    log = toy.play(table, 2000, turns=5e8)
    by_deal = log["turns"].reshape(-1, 2).mean(axis=1)
    assert toy.tally_of(table, log).variance({"turns": 1}) == pytest.approx(by_deal.var())


def test_the_digest_sees_changes_that_leave_every_total_alone():
    table = toy.table()
    log = toy.play(table, 50)
    moved = {**log, "turns": log["turns"] + np.pad([1, -1], (0, 98))}
    assert toy.tally_of(table, moved).digest != toy.tally_of(table, log).digest


def test_part_of_a_deal_is_refused():
    table = toy.table()
    with pytest.raises(ValueError, match="whole deals"):
        Tally(table).add(toy.rows(toy.play(table, 2), slice(3)))


def test_a_measure_in_fractions_is_refused_rather_than_rounded():
    table = toy.table(measures=(replace(toy.MARGIN, amount=lambda games: games["margin"] / 2),))
    with pytest.raises(TypeError):
        toy.played(table, 10)


def test_a_tally_stays_small():
    table = toy.table(["a", "b"], 4)
    log = toy.play(table, 20_000, turns=1000)
    toy.tally_of(table, log)
    tracemalloc.start()
    tallies = [toy.tally_of(table, log) for _ in range(5)]
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert used / len(tallies) < 40_000


def test_what_every_run_needs_loads_numpy_alone():
    code = (
        "import sys, reports.render.summary, reports.render.terminal, reports.stats.contest;"
        "print({'pandas', 'scipy', 'matplotlib', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
