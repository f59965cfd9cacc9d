"""Code that fails or never returns in an imagined game, and games that are not the saved ones."""

import json
from pathlib import Path

import pytest

import simulator
from tests.games.tables import EXAMPLES
from tests.product import commands
from tests.product.commands import skipbo_file, write

from .test_files import starter

SOON = {"CARDSIM_DECISION_SECONDS": "1"}
STUCK = "pile = 0\nwhile view.needs(pile) != 1:\n    pile = (pile + 1) % view.build_piles"
RACE = """
from simulator.kit import Game, Options, State, ints, option

class Rules(Options):
    goal: int = option(9, 1, 99, "Points to win")

class Track(State):
    points = ints(2)
    is_imagined: int

game = Game("Race", Track, Rules, players=2)

@game.move
def go(table, state, options, steps):
    state.points[table.me] += 1
    if state.points[table.me] >= options.goal:
        table.win(table.me)
    table.end_turn()

@game.offer
def moves(table):
    table.offer(go(1))
    table.offer(go(2))
"""
IN_IMAGINED_GAMES = """
@game.resample
def imagine(state):
    state.is_imagined = 1

@game.{hook}
def trouble(state):
    {body}
    return False
"""
LOOP = "while state.is_imagined: state.is_imagined = (state.is_imagined + state.points[0]) % 7 + 1"


@pytest.fixture
def play(cardsim, monkeypatch):
    def typing(keys, line="race.py --seed 1"):
        waiting = iter(keys)
        monkeypatch.setattr("builtins.input", lambda _: next(waiting, "q"))
        return cardsim(f"play {line}")

    return typing


def typed(line, keys):
    with write("keys.txt", keys).open("rb") as file:
        return commands.cardsim(line, env=SOON, stdin=file)


def not_compiled(path):
    write(path, path.read_text("utf-8").replace("@strategy", "@strategy(jit=False)"))


def saves():
    return {path: path.read_bytes() for path in Path("runs").glob("play-*/[!.]*")}


@pytest.mark.slow
def test_a_strategy_that_never_returns_is_a_fault_in_advice_and_in_play():
    skipbo_file("stuck.py", STUCK)
    write("turn.toml", starter("skipbo"))
    told = commands.cardsim("advise turn.toml -s stuck.py", env=SOON)
    assert told.status == 2
    assert "stuck.py, line 5: stuck did not return from a decision within the time limit of 1 s" in told.err
    skipbo_file("stuck.py", STUCK.replace("!= 1", "!= 13"))
    told = typed("play skipbo -s stuck.py -s me", "")
    assert (told.status, "did not return from a decision" in told.err) == (2, True)
    assert "Hand" not in told.err


def test_ctrl_c_ends_advice_that_is_stuck():
    not_compiled(skipbo_file("stuck.py", f"print('begun', flush=True)\n{STUCK}"))
    write("turn.toml", starter("skipbo"))
    process = commands.start("advise turn.toml -s stuck.py", env={"CARDSIM_DECISION_SECONDS": "1000"})
    assert process.stdout.readline() == "begun\n"
    commands.press_ctrl_c(process)
    assert commands.finish(process).status == 130


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "if view.turn > 5:\n    return play_stock(9)",
            "mine made an illegal move, play_stock\\(9\\): there is no",
        ),
        ("if view.turn > 5:\n    view.needs(9)", "mine.py, line 8: an index is out of range"),
    ],
)
def test_a_strategys_fault_in_advice_is_named(body, message):
    skipbo_file("mine.py", body)
    write("turn.toml", starter("skipbo"))
    with pytest.raises(simulator.StrategyError, match=message):
        simulator.advise("turn.toml", "mine.py", precision=20)


def test_a_strategy_that_only_its_python_can_play_is_assumed_as_that_plays():
    skipbo_file("mine.py", "if view.turn > 5 and 2 ** (view.me - 2) > 1:\n    return view.legal_move(0)")
    write("turn.toml", starter("skipbo"))
    mine, usual = (simulator.advise("turn.toml", one, precision=50) for one in ("mine.py", "greedy"))
    assert mine.moves == usual.moves


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hook", "body", "message"),
    [
        ("after_turn", LOOP, "line 31: this did not end within 1 s"),
        ("forbid", "assert not state.is_imagined", "line 31: AssertionError"),
    ],
)
def test_a_hook_that_fails_only_in_imagined_games(hook, body, message):
    write("race.py", RACE + IN_IMAGINED_GAMES.format(hook=hook, body=body))
    simulator.run("race.py", "random", games=2, out="r")
    for told in (
        commands.cardsim("replay r --review random", env=SOON),
        typed("play race.py", "?\n"),
    ):
        assert (told.status, message in told.err) == (2, True), told.err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (">= options.goal", ">= 2"),  # it ends before the last saved move
        (">= options.goal", ">= 3"),  # with it
        (">= options.goal", ">= 9 - 6 * table.me"),  # with the rival's answer
        ("option(9,", "option(2,"),
        ("+= 1", "+= 2"),  # the same moves, and another position
        ("    table.offer(go(1))\n", ""),
    ],
)
def test_a_saved_game_that_an_edit_changes_is_kept(play, old, new):
    write("race.py", RACE)
    before = play(["g1"] * 3).out
    saved = saves()
    write("race.py", RACE.replace(old, new))
    told = play([])
    assert (told.status, told.out) == (2, "")
    assert "The rules or a player have changed" in told.err
    assert saves() == saved
    write("race.py", RACE)
    assert play([]).out.rpartition("Turn 7")[2] == before.rpartition("Turn 7")[2]


def test_a_saved_game_goes_on_after_an_edit_that_has_made_no_difference_yet(play):
    write("race.py", RACE)
    play(["g1"] * 3)
    write("race.py", RACE.replace("option(9,", "option(4,"))
    told = play(["g1"]).out
    assert "The rules have changed" in told
    assert "won by me" in told


def test_a_saved_game_with_only_its_moves_resumes_unless_it_ends_sooner(play):
    write("race.py", RACE)
    play(["g1"] * 3)
    [path] = saves()
    held = json.loads(path.read_bytes())
    path.write_text(json.dumps({"seed": 1, "moves": held["moves"][:5], "seconds": {}, "is_over": False}))
    write("race.py", RACE.replace(">= options.goal", ">= 3"))
    assert "have changed" in play([]).err
    write("race.py", RACE)
    assert "Turn 7" in play([]).out


@pytest.mark.parametrize(
    "text", ["[]", "3", '{"seed": "a"}', '{"seed": 1, "moves": [3]}', '{"seed": 1, "seconds": []}']
)
def test_a_save_of_another_shape_is_named_and_kept(play, text):
    write("race.py", RACE)
    play([])
    [path] = saves()
    path.write_text(text)
    assert f"{path} is damaged" in play([]).err
    assert play([], "race.py --new").status == 0
    assert text.encode() in saves().values()


def test_a_replay_that_is_another_game_gives_only_the_error(cardsim):
    body = "if DICE.random() < 0.3:\n    return view.legal_move(0)"
    not_compiled(skipbo_file("dicey.py", body, "DICE = np.random.default_rng(0)"))
    assert cardsim("run skipbo -s dicey.py --games 5 --out r").status == 0
    for flags in (
        "",
        "--jsonl",
        "--position 3",
        "--html game.html",
        "--review dicey",
        "--review dicey --json",
    ):
        told = cardsim(f"replay r --deal 3 {flags}")
        assert (told.status, told.out) == (1, "")
        assert told.err.strip().startswith("Error: This replay differs from the log")
    assert not Path("game.html").exists()
    with pytest.raises(simulator.CardsimError, match="differs from the log"):
        simulator.replay("r", deal=3)


def test_a_game_that_fails_at_its_first_move_has_no_position(cardsim):
    skipbo_file("mine.py", "raise ValueError")
    cardsim("run skipbo -s mine.py --games 2 --no-jit --out r")
    told = cardsim("replay r --deal 0 --position 1 --no-jit")
    assert told.status == 2 and "Nobody made a move in this game." in told.err


def test_a_replay_that_names_no_game_is_of_a_typical_one_and_replaces_only_a_page(cardsim):
    simulator.run(EXAMPLES / "games/pig.py", ["hold", "random"], rules={"target": 20}, games=20, out="r")
    turns = sorted(commands.games("r").turns)
    assert simulator.replay("r").events[-1]["turns"] == turns[len(turns) // 2]
    assert simulator.replay("r", seating=1).events[0]["seating"] == 1
    write("mine.html", "<p>Mine</p>")
    assert "mine.html is there already" in cardsim("replay r --html mine.html").err
    assert Path("mine.html").read_text("utf-8") == "<p>Mine</p>"
    assert [cardsim("replay r --html game.html").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("odd", "name"),
    [
        ("\xa0", "no-break space"),
        ("\u200b", "zero width space"),
        ("\u202f", "narrow no-break space"),
        ("\x0c", "control character"),
    ],
)
def test_a_character_that_does_not_show_is_named_with_its_line(odd, name):
    write("p.toml", f'# A comment may hold\xa0one.\ngame = "skipbo"\nhand{odd}= [1]')
    with pytest.raises(simulator.InputError, match=f"p.toml, line 3: There is a {name} "):
        simulator.advise("p.toml")
