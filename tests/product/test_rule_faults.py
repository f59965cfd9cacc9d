"""A fault in a user's rule or game is an error with its line, and with a replay that meets it again."""

import shutil
from functools import partial
from pathlib import Path

import pytest

from . import commands
from .commands import REPOSITORY, words_of, write
from .pig_files import edit, write_pig_files

TOP = "from simulator.skipbo import *\nclass Notes(Memory):\n    seen = ints(3)\n"
# Each has the rest of a Skip-Bo rule file, which starts on line 4, and what the message must say.
IN_PLAY = {
    "no legal move": (
        '@rule.forbid\ndef late(table):\n    """Too late."""\n    return table.turn > 3',
        ["no legal move", "Too late", "mine.py, line 4"],
    ),
    "nothing to answer with": ("@rule.after_turn\ndef wait(table):\n    table.ask()", ["no move is offered"]),
    "lost card": (
        "@rule.after_turn\ndef burn(table):\n    table.take_from_draw_pile()",
        ["mine.py, line 4", "loses a card"],
    ),
    "invented card": (
        "@rule.after_turn\ndef gift(table):\n    table.put_in_hand(0, WILD)",
        ["mine.py, line 6", "out of nothing"],
    ),
    "copied card": (
        "@rule.after_turn\ndef copy(table):\n    card = table.take_from_draw_pile()\n"
        "    table.set_aside(card)\n    table.set_aside(card)",
        ["mine.py, line 8", "out of nothing"],
    ),
    "exception": (
        "@rule.after_turn\ndef share(table):\n    x = 1 // (table.turn - 4)",
        ["mine.py, line 6", "ZeroDivisionError"],
    ),
    "array index": (
        "@rule.after_turn\ndef note(table, memory: Notes):\n    memory.seen[table.turn] = 1",
        ["mine.py, line 6", "index is out of range"],
    ),
    "no such seat": (
        "@rule.after_move\ndef fill(table):\n    table.fill_hand(2)",
        ["mine.py, line 6", "no such seat"],
    ),
    "no such pile": (
        "@rule.forbid\ndef high(table):\n    return table.needs(-1) > 20",
        ["mine.py, line 6", "no such build pile"],
    ),
    "a change where it may only look": (
        "@rule.forbid\ndef sly(table):\n    table.fill_hand(0)\n    return False",
        ["mine.py, line 6", "only looks"],
    ),
    "a measure of the wrong kind": (
        "@rule.measure\ndef half(move) -> int:\n    return 0.5",
        ["mine.py, line 4", "a whole number"],
    ),
}
OPTION = (
    "class Mine(Options):\n    {}: int = option(1, 1, 2)\n@rule.after_turn\ndef act(options: Mine):\n    pass"
)
BEFORE_PLAY = {
    "syntax": ("def act(", ["mine.py, line 4", "SyntaxError"]),
    "no hook": ("", ["mine.py has no rule"]),
    "unknown argument": ("@rule.forbid\ndef act(rng):\n    pass", ["mine.py, line 4", "may take only"]),
    "a game's option": (OPTION.format("stock"), ["'stock' is taken twice"]),
    "a game's trait": (OPTION.format("slip"), ["'slip' is taken twice"]),
    "another file's option": (OPTION.format("wild_from"), ["'wild_from' is taken twice"]),
    "a column": ("@rule.measure\ndef turns() -> int:\n    return 1", ["'turns' is taken twice"]),
    "a report's figure": ("@rule.measure\ndef stalls() -> int:\n    return 1", ["the name 'stalls'"]),
    "another game's hook": (
        "from simulator.santoska import rule\n@rule.forbid\ndef act():\n    pass",
        ["mine.py, line 5", "a rule for santoska"],
    ),
    "a hook on a game that is not in play": (
        "from pig import game\n@game.forbid\n@rule.forbid\ndef act():\n    pass",
        ["defines the game Pig", "in play is skipbo"],
    ),
}
NOT_COMPILABLE = {
    "import": ("import json", ["mine.py, line 6", "`import` is not among what compiles"]),
    "misspelt": ("table.fil_hand(0)", ["mine.py, line 6", "the table has no `fil_hand`"]),
}

# One game holds them all, so that it is compiled once. Each is a line, and what the message must say.
FAULTY_LINES = {
    "state.cells[state.count] = 1": "index is out of range",
    "state.cells[-state.count] = 1": "index is out of range",
    "state.grid[0, state.count] = 1": "index is out of range",
    "state.cells[0] = POINTS[state.count]": "index is out of range",
    "table.win(state.count)": "no such seat",
    "table.set_next(-state.count)": "no such seat",
    "state.cells[0] = 1 // (state.count - 5)": "ZeroDivisionError",
    "state.cells[0] = rng.below(5 - state.count)": "at least 1",
    "while state.count: state.count = state.count * 5 % 1024": "a loop that never ends",
}
SILENT, ENDLESS_TURN, ENDLESS_GAME, VIEW = range(100, 104)
_BRANCHES = "\n".join(
    f"    if state.count == 5 and options.fault == {number}:\n        {line}"
    for number, line in enumerate(FAULTY_LINES)
)
FAULTY = f"""\
from simulator.kit import *
POINTS = (1, 2, 3)
class Rules(Options):
    fault: int = option(-1, -1, 200)
class Count(State):
    count: int
    cells = ints(3)
    grid = ints(4, 3)
game = Game("Faulty", Count, Rules)
@game.move
def step(table, state, options, rng):
    state.count += 1
{_BRANCHES}
    if options.fault != {ENDLESS_TURN}:
        table.end_turn()
    if state.count == 9 and options.fault not in ({ENDLESS_TURN}, {ENDLESS_GAME}):
        table.win(0)
@game.offer
def moves(table, state, options):
    if state.count < 5 or options.fault != {SILENT}:
        table.offer(step())
@game.view
def cell(state, number):
    return state.cells[number]
@game.strategy
def walker(view):
    return step() if view.cell(view.turn * (view.rules.fault == {VIEW})) >= 0 else view.legal_move(0)
"""
IN_A_GAME = {
    **dict(enumerate(FAULTY_LINES.items())),
    SILENT: ("@game.offer", "no move is offered"),
    ENDLESS_TURN: ("@game.move", "the turn never ends"),
    ENDLESS_GAME: ("@game.move", "the game never ends"),
    VIEW: ("return state.cells[number]", "index out of range"),
}


def replay_of(cardsim, outcome, *flags):
    return cardsim("", *words_of(outcome.err.split("See the game with: cardsim ")[1]), *flags)


def assert_refused(outcome, parts):
    assert outcome.status == 2, outcome
    assert all(part in outcome.err for part in parts), outcome.err
    assert "Traceback" not in outcome.err


@pytest.mark.parametrize("fault", IN_PLAY)
def test_a_rules_fault_comes_with_the_command_that_shows_it(cardsim, fault):
    text, parts = IN_PLAY[fault]
    write("mine.py", TOP + text)
    ran = cardsim("run skipbo --with mine.py --games 4 --no-jit --out r")
    replayed = replay_of(cardsim, ran)
    assert "Turn 1" in replayed.out
    for outcome in (ran, replayed, cardsim("check skipbo --with mine.py --no-jit")):
        assert_refused(outcome, parts)
    assert commands.logged("r") == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", ["no legal move", "lost card", "invented card", "array index", "no such pile"]
)
def test_a_rules_fault_is_found_in_compiled_play(cardsim, fault):
    text, parts = IN_PLAY[fault]
    write("mine.py", TOP + text)
    assert_refused(cardsim("run skipbo --with mine.py"), [*parts, "cardsim replay"])


@pytest.mark.parametrize("fault", BEFORE_PLAY)
def test_a_faulty_file_is_refused_before_anything_is_written(cardsim, fault):
    text, parts = BEFORE_PLAY[fault]
    write_pig_files()
    write("mine.py", TOP + text)
    shutil.copy(REPOSITORY / "examples/rules/late_wilds.py", ".")
    assert_refused(cardsim("run skipbo --with late_wilds.py --with mine.py --games 2 --no-jit"), parts)
    assert not Path("runs").exists()


@pytest.mark.slow
@pytest.mark.parametrize("fault", NOT_COMPILABLE)
def test_what_cannot_be_compiled_is_placed(cardsim, fault):
    line, parts = NOT_COMPILABLE[fault]
    write("mine.py", f"{TOP}@rule.after_turn\ndef act(table):\n    {line}")
    assert_refused(cardsim("run skipbo --with mine.py"), parts)


def test_two_rules_that_leave_no_move_are_both_named(cardsim):
    files = [f"--with={REPOSITORY}/examples/rules/{name}.py" for name in ("late_wilds", "forced_stock")]
    outcome = cardsim("run skipbo --rule wild_from=6 --rule forced_stock=true --games 50 --no-jit", *files)
    assert_refused(outcome, ["no legal move", "late_wilds.py, line", "forced_stock.py, line"])


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(fault, id=f"{line}: {words}", marks=[pytest.mark.slow] * line.startswith("while"))
        for fault, (line, words) in IN_A_GAME.items()
    ],
)
def test_a_compiled_games_fault_is_placed(cardsim, fault):
    line, words = IN_A_GAME[fault]
    write("faulty.py", FAULTY)
    parts = [f"faulty.py, line {[*map(str.strip, FAULTY.splitlines())].index(line) + 1}:", words]
    # An endless loop in machine code outlives its command, so that gets a process of its own.
    own_process = partial(commands.cardsim, env={"CARDSIM_DECISION_SECONDS": "0.5"})
    command = own_process if line.startswith("while") else cardsim
    ran = command(f"run faulty.py --rule fault={fault} --rule max_turns=20 --games 100 --out r")
    assert_refused(ran, parts)
    assert commands.logged("r") == 0
    replayed = replay_of(command, ran)
    if fault == ENDLESS_GAME:
        assert "Outcome: capped" in replayed.out
    else:
        assert_refused(replayed, parts)


@pytest.mark.slow
def test_check_finds_a_game_that_never_ends_in_plain_python(cardsim):
    write_pig_files()
    edit("pig.py", "table.win(table.me)", "pass")
    edit("pig.py", "    table.offer(roll())\n    if state.pot:\n    ", "")
    edit("pig.py", "else roll()", "else bank()")
    assert_refused(cardsim("check pig.py --no-jit"), ["pig.py, line", "the game never ends"])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("    lay(state, me, which)\n", "", "one is lost"),
        (" if sees(state, table.me, seat) else 0", "", "the view's hand_of (loveletter.py, line"),
    ],
)
def test_check_finds_a_games_lost_card_and_its_peeking_view(cardsim, monkeypatch, old, new, complaint):
    monkeypatch.setattr("simulator.checks.secrets._KEYS", range(4))  # of the first views at each table
    shutil.copy(REPOSITORY / "tests/product/secret_games/loveletter.py", ".")
    edit("loveletter.py", old, new)
    edit("loveletter.py", "option(0, 0, 9,", "option(1, 1, 2,")
    assert_refused(cardsim("check loveletter.py --no-jit"), [complaint])


@pytest.mark.parametrize("top", ["from simulator.kit import rule", "from pig import game as rule"])
def test_a_score_hook_that_a_users_game_would_never_call_is_refused(cardsim, top):
    write_pig_files()
    write("mine.py", f"{top}\n@rule.score\ndef double(score):\n    return 2 * score")
    outcome = cardsim("run pig.py --with mine.py --games 2 --no-jit")
    assert_refused(outcome, ["mine.py, line 2", "after_round"])


@pytest.mark.slow
def test_check_finds_a_games_own_strategy_that_a_slip_leads_astray(cardsim):
    write_pig_files()
    edit("pig.py", "    return bank() if", "    assert view.pot < params.at + 6\n    return bank() if")
    assert_refused(cardsim("check pig.py"), ["AssertionError", "slip=0.2"])
