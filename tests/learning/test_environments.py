"""Environments keep their libraries' contracts, and play the engine's own games."""

import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

import simulator

from ..product.commands import skipbo_file, write
from .tables import PIG, SHORT_SKIPBO, every_table, pettingzoo, run, table_env

COUNTING = """
class Notes(Memory):
    decisions: int
"""
WANDERS = """
memory.decisions += 1
if memory.decisions % 3 == 0:
    return view.legal_move(rng.below(view.legal_move_count))
"""


@every_table
@pytest.mark.filterwarnings("ignore:Observation numpy array is all zeros", "ignore:Action mask numpy array")
def test_pettingzoo_passes_it(table, opponent):
    checks = pettingzoo("pettingzoo.test")
    checks.api_test(simulator.env(**table), num_cycles=100)
    checks.seed_test(lambda: simulator.env(**table), num_cycles=20)


@every_table
@pytest.mark.filterwarnings("error")
def test_gymnasium_passes_it(table, opponent):
    def make(render_mode=None):
        return simulator.env(**table, opponents=[opponent])

    env = make()
    env.spec = EnvSpec("cardsim", make)  # without one, the checker does not compare two seeded games
    check_env(env)


def repeat_a_run(table, opponent):
    """A learner makes a run's moves. Every observation, mask and result must be as exported."""
    run(table, ["pupil=random", opponent], games=24, seed=7)
    simulator.export("played", "rows.parquet", decisions=True)
    rows = pd.read_parquet("rows.parquet").query("strategy == 'pupil'")
    env = simulator.env(**table, opponents=[opponent])
    for deal in range(3):
        observation, info = env.reset(seed=None if deal else 7)
        game = rows[(rows["deal"] == deal) & (rows["seat"] == info["seat"])]
        seen = zip(game.filter(like="obs.").to_numpy(), game.filter(like="legal.").to_numpy(), strict=True)
        for action, (features, legal) in zip(game["action"], seen, strict=True):
            assert observation.tolist() == features.tolist()
            assert info["action_mask"].tolist() == legal.tolist()
            observation, reward, terminated, _, info = env.step(action)
        assert terminated
        assert reward == game["result"].iloc[0]


@every_table
def test_a_learner_meets_the_games_of_a_run(table, opponent):
    repeat_a_run(table, f"{opponent}:slip=0.1")


def test_an_opponent_may_be_a_function_that_observes():
    def dicey(view, rng):
        decision = simulator.observe(view)
        legal = np.flatnonzero(decision.action_mask)
        return decision.move(legal[rng.below(len(legal))])

    repeat_a_run(SHORT_SKIPBO, dicey)


@pytest.mark.slow
@pytest.mark.parametrize("table", [SHORT_SKIPBO, {"game": PIG}], ids=["skipbo", "pig"])
def test_an_opponent_may_look_ahead(table):
    repeat_a_run(table, "searcher")


def episodes(env, steps):
    """Each game's course, by its deal, for a learner that takes the first legal action."""
    observations, info = env.reset(seed=3)
    deals, courses, ended = np.arange(env.num_envs), {}, {}
    for _ in range(steps):
        observations, rewards, terminated, _, info = env.step(info["action_mask"].argmax(1))
        for slot, deal in enumerate(deals):
            courses.setdefault(deal, []).append((observations[slot].tolist(), rewards[slot]))
            if terminated[slot]:
                ended[deal] = courses[deal][int(deal >= env.num_envs) :]  # less the step that dealt it
        deals += terminated * env.num_envs
    return ended


@pytest.mark.parametrize("decorator", ["@strategy", "@strategy(jit=False)"])
def test_the_games_of_a_batch_share_no_memory_and_no_dice(decorator):
    wanderer = skipbo_file("wanderer.py", WANDERS, COUNTING, "view, memory: Notes, rng")
    write(wanderer, wanderer.read_text(encoding="utf-8").replace("@strategy", decorator))
    alone, together = (
        episodes(simulator.env(**SHORT_SKIPBO, opponents=wanderer, batch=size), steps)
        for size, steps in ((1, 1500), (5, 300))
    )
    assert [alone[deal] for deal in range(10)] == [together[deal] for deal in range(10)]


def test_a_batch_without_opponents_gives_every_seats_reward():
    env = RecordEpisodeStatistics(simulator.env(PIG, 3, {"target": 10}, batch=50))
    _, info = env.reset(seed=0)
    env.action_space.seed(0)
    winners = set()
    for _ in range(60):
        movers = info["seat"]
        _, rewards, terminated, _, info = env.step(env.action_space.sample())
        assert rewards.tolist() == terminated.tolist()  # in Pig, only one's own move wins
        paid = np.where(np.arange(3) == movers[:, None], 1, -1) * terminated[:, None]
        assert info["rewards"].tolist() == paid.tolist()
        assert info["winners"].tolist() == np.where(terminated, 1 << movers, 0).tolist()
        winners |= {*movers[terminated]}
    assert winners == {0, 1, 2}
    assert len(DictInfoToList(env.unwrapped).reset()[1]) == 50


def test_a_capped_game_is_truncated_and_rewards_nobody():
    env = table_env(PIG, rules={"max_turns": 1, "target": 1000})
    env.reset(seed=0)
    while not env.truncations["player_0"]:
        env.step(0)
    assert not any(env.terminations.values())
    assert env.rewards == {"player_0": 0, "player_1": 0}


def test_deals_that_end_before_the_learner_moves_are_skipped():
    env = simulator.env(PIG, rules={"target": 1}, opponents="hold", batch=200)
    _, info = env.reset(seed=0)
    assert info["action_mask"].any(axis=1).all()
    assert {*info["seat"]} == {0, 1}


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (1, r"Action 1, bank\(\), is not legal now. The action mask allows: 0\."),
        (2, "a whole number from 0 to 1, not 2"),
        (-1, "a whole number from 0 to 1, not -1"),
        (0.0, "a whole number from 0 to 1, not 0.0"),
        (None, "a whole number from 0 to 1, not None"),
    ],
)
@pytest.mark.parametrize("opponents", [None, ["hold"]])
def test_an_illegal_action_is_refused_and_play_can_go_on(opponents, action, message):
    env = simulator.env(PIG, opponents=opponents) if opponents else table_env(PIG)
    env.reset(seed=0)
    before = env.render()
    with pytest.raises(simulator.InputError, match=message):
        env.step(action)
    assert env.render() == before
    env.step(0)
    assert env.render() != before


def test_one_illegal_action_holds_the_whole_batch_back():
    env, fresh = (simulator.env(PIG, batch=3) for _ in range(2))
    for one in (env, fresh):
        one.reset(seed=0)
    with pytest.raises(simulator.InputError, match="not legal now in game 2 of the batch"):
        env.step([0, 0, 1])
    with pytest.raises(simulator.InputError, match="for each of 3 games"):
        env.step([0, 0])
    assert env.step([0, 0, 0])[0].tolist() == fresh.step([0, 0, 0])[0].tolist()


def test_a_game_must_be_under_way():
    env = simulator.env(PIG, rules={"target": 1}, opponents="hold")
    with pytest.raises(simulator.InputError, match="before the first step"):
        env.step(0)
    env.reset(seed=0)
    while not env.step(env.action_space.sample())[2]:
        pass
    with pytest.raises(simulator.InputError, match="The game is over"):
        env.step(0)
    with pytest.raises(simulator.CardsimError, match="cannot be copied"):
        copy.deepcopy(env)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "if view.turn > 4:\n    return pass_turn()",
            r"bad made an illegal move, pass_turn\(\): nobody may pass",
        ),
        (
            "if view.turn > 4:\n    view.needs(9)",
            "bad.py, line 8: bad used an index out of range: IndexError: no such",
        ),
    ],
)
def test_an_opponents_fault_is_explained(body, message):
    env = simulator.env("skipbo", opponents=skipbo_file("bad.py", body), batch=2)
    env.reset(seed=0)
    with pytest.raises(simulator.StrategyError, match=message):
        for _ in range(100):
            env.step(env.action_space.sample())
    with pytest.raises(simulator.InputError, match=r"Call reset\(\) before step"):
        env.step(env.action_space.sample())
    assert env.reset(seed=0)[1]["action_mask"].any(axis=1).all()


def test_a_python_opponents_exception_is_explained():
    def broken(view):
        return {}["model"]

    env = simulator.env("skipbo", opponents=broken, batch=2)
    with pytest.raises(simulator.StrategyError, match=r"line \d+: broken raised an exception: KeyError"):
        env.reset(seed=0)


@pytest.mark.parametrize("resets", [False, True])
def test_a_stale_sample_is_refused(resets):
    env = simulator.env(PIG, rules={"target": 1000}, opponents="hold")
    env.reset(seed=0)
    env.action_space.seed(0)
    while (action := env.action_space.sample()) != env.action_names.index("bank()"):
        env.step(action)
    env.reset(seed=0) if resets else env.step(action)
    with pytest.raises(simulator.InputError, match="not legal now"):
        env.step(action)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponents": []}, "is empty"),
        ({"batch": 0}, "batch must be"),
        ({"players": 2, "opponents": ["greedy"] * 2}, "3 strategies do not fit in 2 seats"),
        ({"rules": {"stok": 3}}, "Did you mean 'stock'"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(simulator.InputError, match=message):
        simulator.env("skipbo", **arguments)


def test_only_an_environment_imports_the_extras():
    script = "import simulator.api, sys; print(*sys.modules)"
    names = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert not {*names.split()} & {"gymnasium", "pettingzoo", "sklearn"}


def test_a_missing_library_is_named_with_its_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(simulator.CardsimError, match=r"needs pettingzoo.*cardsim\[learn\]"):
        simulator.env("skipbo")
