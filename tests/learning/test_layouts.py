"""What is observed, and how moves are numbered."""

import re
import time

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.compiler import pipeline
from simulator.core.harness import copy_of, copy_state
from simulator.core.primitives.structs import address_of
from simulator.learning.encoding import Decision

from ..product.commands import REPOSITORY, write
from .tables import GOLF, PEEKING, PIG, SHORT_SKIPBO, THIEVES, every_table, run, table_env

FIRST_LEGAL = """
import simulator
from {module} import {imported}

@{decorator}(jit={jit})
def first(view):
    decision = simulator.observe(view)
    return decision.move(decision.action_mask.argmax())
"""


def first_legal(module, decorator, jit=False):
    imported = decorator.partition(".")[0]
    return write(
        "first.py", FIRST_LEGAL.format(module=module, decorator=decorator, imported=imported, jit=jit)
    )


def positions(table, count):
    """The environment and its live state, at each decision of random play."""
    env, rng = table_env(**table), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(count):
        if env.terminations[env.agent_selection] or env.truncations[env.agent_selection]:
            env.reset()
        yield env, env._arena._batch.state
        env.step(rng.choice(np.flatnonzero(env.last()[0]["action_mask"])))


@every_table
def test_no_hidden_card_and_no_luck_to_come_changes_an_observation(table, opponent):
    for number, (env, state) in enumerate(positions(table, 150)):
        layout, other = env._arena.encoding, copy_of(state)
        layout.game.steps.imagine(other, state.seat, number)
        assert bytes(other) != bytes(state)
        imagined, real = Decision(layout, other), env.last()[0]
        assert imagined.observation.tolist() == real["observation"].tolist()
        assert imagined.action_mask.tolist() == real["action_mask"].tolist()


@every_table
def test_nor_does_one_change_what_a_waiting_seat_observes(table, opponent):
    for number, (env, state) in enumerate(positions(table, 60)):
        seat, real = (state.seat + 1) % state.players, copy_of(state)
        before = env.observe(f"player_{seat}")["observation"]
        env._arena.encoding.game.steps.imagine(state, seat, number)
        assert env.observe(f"player_{seat}")["observation"].tolist() == before.tolist()
        copy_state(state, address_of(real))


@pytest.mark.parametrize(
    "table", [SHORT_SKIPBO, pytest.param(PEEKING, marks=pytest.mark.slow)], ids=["skipbo", "own-moves"]
)
def test_an_imagined_world_is_observed_as_the_real_one_is(table):
    pairs = []

    def dreamer(view, worlds, rng):
        world, real = worlds.get(0), simulator.observe(view)
        world.sample(view, rng.below(1000))
        pairs.append(
            (real, simulator.observe(world.current_view), simulator.observe(world.view_of(1 - view.me)))
        )
        return real.move(real.action_mask.argmax())

    run(table, [dreamer, "greedy"], games=2)
    for real, imagined, _ in pairs:
        assert imagined.observation.tolist() == real.observation.tolist()
        assert imagined.action_mask.tolist() == real.action_mask.tolist()
    assert any(other.observation.tolist() != real.observation.tolist() for real, _, other in pairs)


@pytest.mark.slow
def test_a_seat_that_waits_is_not_shown_the_card_that_another_has_drawn():
    """Golf's `drawn_card` gives it to whoever asks."""
    pairs = []
    for env, state in positions({"game": GOLF}, 600):
        drawn = env.feature_names.index("drawn_card")
        held, shown = (
            env.observe(f"player_{seat}")["observation"][drawn] for seat in (state.seat, 1 - state.seat)
        )
        pairs += [(held, shown)] if held else []
    assert np.mean([held == shown for held, shown in pairs]) < 0.4


@every_table
def test_the_numbers_are_the_views_own(table, opponent):
    for env, state in positions(table, 60):
        game = env._arena.encoding.game
        view = game.view_type(state)
        decision = simulator.observe(view)
        legal = {view.legal_move(number) for number in range(view.legal_move_count)}
        assert {*map(decision.move, np.flatnonzero(decision.action_mask))} == legal
        for name, value in zip(decision.feature_names, decision.observation, strict=True):
            accessor, numbers = name.partition("(")[0], [*map(int, re.findall(r"\d+", name))]
            if not hasattr(view, accessor):
                continue
            if accessor not in ("in_hand", "needs", "estimate", "unseen") and numbers:
                numbers[0] = (view.me + numbers[0]) % view.players
            shown = getattr(view, accessor)
            assert value == (getattr(shown, "__getitem__", shown)(*numbers) if numbers else shown)


@pytest.mark.parametrize("game", ["skipbo", pytest.param("santoska", marks=pytest.mark.slow)])
def test_the_manual_gives_the_features_and_actions_in_their_order(game):
    """Trained models rely on that order."""
    env, title = table_env(game), {"skipbo": "Skip-Bo", "santoska": "Santoska"}[game]
    page = (REPOSITORY / "docs/how-to/machine-learning.md").read_text(encoding="utf-8")
    text = page.partition(f"### {title}\n")[2]
    features, _, actions = text.partition("\n#")[0].partition("The actions are")
    rows = "".join(re.findall(r"^\| (`.*?) \|", features, re.MULTILINE))
    for names, listed in ((env.feature_names, rows), (env.action_names, actions)):
        assert [*dict.fromkeys(name.partition("(")[0] for name in names)] == re.findall(r"`(\w+)[(`]", listed)
    assert f"{len(env.feature_names)} features and {len(env.action_names)} actions" in features


@pytest.mark.parametrize(
    ("table", "module", "decorator"),
    [
        ({"game": "skipbo", "rules": {"stock": 3, "build_piles": 2}}, "simulator.skipbo", "strategy"),
        ({"game": PIG, "players": 3, "rules": {"target": 20}}, "pig", "game.strategy"),
        pytest.param(PEEKING, "simulator.santoska", "strategy", marks=pytest.mark.slow),
    ],
)
def test_a_strategy_plays_by_the_numbers_of_the_export(table, module, decorator, cardsim):
    run(table, [first_legal(module, decorator), "random"], games=3)
    assert cardsim("export played rows.csv --decisions").status == 0
    rows = pd.read_csv("rows.csv").query("strategy == 'first'")
    assert len(rows) > 5
    assert rows["action"].tolist() == rows.filter(like="legal.").to_numpy().argmax(axis=1).tolist()


def test_observe_refuses_what_is_no_view_and_an_illegal_action():
    with pytest.raises(simulator.InputError, match="takes the view"):
        simulator.observe("skipbo")
    env, state = next(positions({"game": PIG}, 1))
    decision = simulator.observe(env._arena.encoding.game.view_type(state))
    for action, message in ((1, "not legal now"), (-2, "from 0 to 1")):
        with pytest.raises(simulator.InputError, match=message):
            decision.move(action)


@pytest.mark.slow
def test_a_strategy_that_observes_plays_as_python_and_is_told_why(caplog):
    run({"game": "skipbo"}, first_legal("simulator.skipbo", "strategy", jit=True), games=1)
    assert "plays as plain Python" in caplog.text and "serves only a `@strategy(jit=False)`" in caplog.text


@pytest.mark.slow
def test_compiling_for_the_first_observation_is_no_part_of_a_decisions_time(monkeypatch, tmp_path):
    def slowly(function, *settings):
        if function.__name__ == "do_task":
            delayed.append(function)
            time.sleep(3)
        return compile_function(function, *settings)

    compile_function, delayed = pipeline.compile_function, []
    monkeypatch.setattr(pipeline, "compile_function", slowly)
    monkeypatch.setenv("CARDSIM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CARDSIM_DECISION_SECONDS", "2")
    write("pig.py", PIG.read_text(encoding="utf-8").replace("below(6)", "below(4)"))
    assert run({"game": "pig.py"}, [first_legal("pig", "game.strategy"), "hold"], games=2).complete
    assert delayed


@pytest.mark.slow
def test_rules_that_do_not_compile_are_exported_as_plain_python(caplog):
    write("odd.py", PIG.read_text(encoding="utf-8").replace("rng.below(6)", "int(str(rng.below(6)))"))
    run({"game": "odd.py"}, "hold", games=2, jit=False)
    assert simulator.export("played", "rows.csv", decisions=True, jit=False) > 50
    assert re.search(r"runs slowly, as plain Python.\n.*odd.py, line \d+:\n.*int\(str", caplog.text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("first, *_ = 7, state.waits\n    return first", "a starred name does not compile"),
        ("return state.nope if state.waits > 99 else 7", "nope"),
    ],
)
def test_an_accessor_that_does_not_compile_is_named_and_observed_as_plain_python(caplog, body, cause):
    accessor = f"\n@game.view\ndef seven(state: Purses) -> int:\n    {body}\n"
    write("odd.py", THIEVES.read_text(encoding="utf-8") + accessor)
    env = simulator.env("odd.py", opponents="random")
    assert env.reset(seed=0)[0][env.feature_names.index("seven")] == 7
    assert re.search(rf"runs slowly, as plain Python.\n.*odd.py, line 6\d:\n.*\n.*{cause}", caplog.text)


@pytest.mark.slow
def test_a_fault_of_our_own_in_compiling_for_learning_is_not_put_down_to_the_user(monkeypatch):
    def broken(*arguments):
        raise AssertionError("ours")

    monkeypatch.setattr("simulator.learning.machine.machine_code", broken)
    write("mine.py", THIEVES.read_text(encoding="utf-8"))
    with pytest.raises(AssertionError, match="ours"):
        simulator.env("mine.py", opponents="random")


@pytest.mark.slow
def test_a_rules_own_moves_follow_the_games():
    usual, names = table_env("santoska").action_names, table_env(**PEEKING).action_names
    cells = [f"({level}, {column})" for level in range(2) for column in range(3)]
    assert names == (*usual, *(move + cell for move in ("look", "exchange") for cell in cells))
    assert table_env(**PEEKING | {"rules": {}}).action_names == usual


@pytest.mark.slow
def test_a_users_game_is_laid_out_from_its_hooks(caplog):
    env = table_env(THIEVES, players=3)
    assert env.feature_names == ("coins(0)", "coins(1)", "coins(2)", "share(2)", "share(3)", "turn", "round")
    steals = [f"steal({seat}, {amount})" for seat in range(3) for amount in (1, 2, 3)]
    assert env.action_names == (*steals, "wait(0)")
    assert "leaves out plus, since `anything` could be anything" in caplog.text
    assert "leaves out pair, which does not give one number" in caplog.text
    env.reset(seed=0)
    env.step(steals.index("steal(2, 1)"))
    env.step(steals.index("steal(1, 2)"))  # seat 1 robs the seat after it
    assert env.observe("player_2")["observation"][:4].tolist() == [-3, 1, 2, -1.5]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (1, r"wait\(1\) is legal, but lies outside the numbered actions. Give each"),
        (2, r"thieves.py, line \d+: an index is out of range"),
    ],
)
def test_a_games_fault_is_explained(trouble, message):
    env = table_env(THIEVES, rules={"trouble": trouble})
    env.reset(seed=0)
    with pytest.raises(simulator.RuleError, match=message):
        for _ in range(30):
            env.step(env.action_names.index("wait(0)"))


@pytest.mark.slow
def test_too_many_actions_are_refused():
    write("wide.py", THIEVES.read_text(encoding="utf-8").replace("range(1, 4)", "range(6000)"))
    with pytest.raises(simulator.RuleError, match="12,001 actions, and the limit is 10,000"):
        table_env("wide.py")
