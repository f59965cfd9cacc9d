"""Seeds, seats and the options of `reset`."""

import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import simulator

from .tables import PIG, SHORT_SKIPBO, table_env


def pig(players=3, **options):
    return simulator.env(PIG, players, {"target": 1000}, opponents="hold", **options)


def skipbo(**options):
    return simulator.env(**SHORT_SKIPBO, opponents="greedy", **options)


def assert_seats_alike(seats, players):
    """To within four standard errors."""
    share = 1 / players
    spread = 4 * (len(seats) * share * (1 - share)) ** 0.5
    assert np.bincount(seats, minlength=players) == pytest.approx([len(seats) * share] * players, abs=spread)


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("stride", [1, 6, 2**32])
def test_a_seed_for_each_episode_gives_every_seat_alike(players, stride):
    env = pig(players)
    assert_seats_alike([env.reset(seed=episode * stride)[1]["seat"] for episode in range(900)], players)


def test_deals_in_a_row_go_round_the_table():
    env = pig()
    seats = [env.reset(seed=None if deal else 5)[1]["seat"] for deal in range(30)]
    assert all(sorted(seats[first : first + 3]) == [0, 1, 2] for first in range(0, 30, 3))


def test_each_game_of_a_batch_has_every_seat_alike():
    env = pig(batch=3)
    for seeds in (range(600), [None] * 600):
        for seats in np.transpose([env.reset(seed=seed)[1]["seat"] for seed in seeds]):
            assert_seats_alike(seats, 3)


def course(env, observations, info, steps=150):
    """For a learner that takes the first legal action, by game."""
    seen = [observations]
    for _ in range(steps):
        observations, *_, info = env.step(info["action_mask"].argmax(1))
        seen.append(observations)
    return np.stack(seen, axis=1).tolist()


def test_a_list_of_seeds_gives_each_game_the_deals_of_its_own():
    batch, alone = skipbo(batch=3), skipbo(batch=1)
    together = course(batch, *batch.reset(seed=[9, np.int64(4), 9]))
    assert together == [course(alone, *alone.reset(seed=seed))[0] for seed in (9, 4, 9)]
    first = batch.reset(seed=np.array([9, 4, 9]))[0].tolist()
    assert first[1] == skipbo().reset(seed=4)[0].tolist()
    alone.reset(seed=4)
    assert batch.reset(seed=[9, None, 9])[0].tolist() == [first[0], *alone.reset()[0].tolist(), first[2]]


@pytest.mark.parametrize("seed", [None, 8, [1, 2, 3]])
def test_a_mask_resets_only_its_games(seed):
    masked, untouched, whole = envs = [RecordEpisodeStatistics(skipbo(batch=3)) for _ in range(3)]
    for env in envs:
        _, info = env.reset(seed=0)
        for _ in range(5):
            observations, *_, info = env.step(info["action_mask"].argmax(1))
    going_on, anew = course(untouched, observations, info), course(whole, *whole.reset(seed=seed))
    after = masked.reset(seed=seed, options={"reset_mask": np.array([False, True, False])})
    assert course(masked, *after) == [going_on[0], anew[1], going_on[2]]


def test_a_game_that_is_over_stays_so_outside_the_mask():
    env = skipbo(batch=2)
    (_, info), ended = env.reset(seed=0), np.zeros(2, bool)
    while not ended.any():
        last, _, ended, _, info = env.step(info["action_mask"].argmax(1))
    observations, info = env.reset(options={"reset_mask": ~ended})
    assert observations[ended].tolist() == last[ended].tolist()
    assert info["action_mask"].any(axis=1).tolist() == (~ended).tolist()
    _, rewards, *_, info = env.step(info["action_mask"].argmax(1))
    assert info["action_mask"].any(axis=1).all() and not rewards.any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": [1, 2]}, "one for each of 3 games, not 2"),
        ({"seed": [1, 2, -3]}, "seed must be"),
        ({"options": {"reset_mask": np.array([0, 1, 0])}}, "a bool for each of 3 games"),
        ({"options": {"reset_mask": np.ones(2, bool)}}, "a bool for each of 3 games"),
        ({"options": {"reset_mask": np.zeros(3, bool)}}, "one must be true"),
        ({"options": {"reset_mask": np.ones(3, bool), "seat": 1}}, "no option 'seat'"),
    ],
)
def test_a_refused_reset_changes_nothing(arguments, message):
    env, fresh = skipbo(batch=3), skipbo(batch=3)
    first = env.reset(seed=0)
    with pytest.raises(simulator.InputError, match=message):
        env.reset(**arguments)
    assert course(env, *first) == course(fresh, *fresh.reset(seed=0))


def test_the_first_reset_is_of_every_game():
    with pytest.raises(simulator.InputError, match="before the first reset_mask"):
        skipbo(batch=2).reset(options={"reset_mask": np.array([True, False])})


@pytest.mark.parametrize("make", [skipbo, lambda: table_env(**SHORT_SKIPBO)], ids=["gymnasium", "pettingzoo"])
def test_one_game_has_no_options(make):
    env = make()
    with pytest.raises(simulator.InputError, match="before the first render"):
        env.render()
    with pytest.raises(simulator.InputError, match="no option 'stock'"):
        env.reset(options={"stock": 3})
    with pytest.raises(simulator.InputError, match="seed must be"):
        env.reset(seed=[1])
