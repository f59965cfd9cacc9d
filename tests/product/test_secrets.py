"""Nobody looks ahead in a game that would give a secret away, and any other game raises no alarm."""

import math
import re
from pathlib import Path

import pytest

import simulator
from simulator.checks.conformance import Nonconforming, conform
from simulator.checks.leaks import Leak, refuse_looking_ahead, refuse_telling_moves, refuse_telling_views
from tests.games.tables import EXAMPLES, Table

from .commands import games

GAMES = Path(__file__).parent / "secret_games"
END = "\\Z"
NO_SCENE = r"@game.scene\n", ""
ONLY_THE_DECK = r"(?s)    hidden = \[s for.*?\n\n", "    rng.shuffle(state.deck[: state.size])\n\n"
NO_RESAMPLE = r"@game.resample\n", ""
FAIR = END, "@game.resample\ndef again(state, rng):\n    rng.shuffle(state.cards)\n"
UNSORTED = (
    END,
    "@game.resample\ndef again(state, rng):\n    for end in range(4):\n        at = rng.below(end + 1)\n"
    "        state.cards[end], state.cards[at] = state.cards[at], state.cards[end]\n",
)
SECRET_GOAL = (
    r"    if state.places",
    "    state.goal = 20 + rng.below(20) if table.turn == 3 else state.goal\n\\g<0>",
)
OWN_TOTAL = END, "@game.view\ndef mine(table, state):\n    return state.places[table.me]\n"
FACE_DOWN = (
    END,
    "from simulator.kit import Card, Layout, Zone\n@game.scene\ndef scene(table, state, seat):\n"
    "    yield Zone('laid', Layout.HAND, [[Card(str(state.first), seat == 0)] * (table.turn > 1)])\n",
)
TWO_KINDS = (
    r"table.offer\(lay\(1\)\)",
    "table.offer(tails())\n@game.move\ndef tails(table, state):\n    state.first = 1\n"
    "    table.win(1) if table.me else table.end_turn()",
)
MATCH_OF_PENNIES = [
    (r"first: int", "first: int\n    matches: int"),
    (r"seat == 1", "seat == 2"),
    (
        r"table.win\(1 if.*",
        "state.matches += card == state.first\n"
        "        table.win(int(state.matches > 2)) if table.turn == 10 else table.end_turn()",
    ),
    (END, "@game.view\ndef matches(state):\n    return state.matches\n"),
]
THEIR_HAND = END, "@game.view\ndef theirs(table, state):\n    return state.hand[1 - table.me]\n"
COUNTED_NOTE = r"note: int", "note = Count()"
NOTED = r"    state.hand.*move.*\n", "\\g<0>    state.note = card\n"
NOTE_DECIDES = r"card in state.laid\[1 - table.me\]", "card == state.note"
KIT_KINDS = (
    END,
    "@game.move\ndef lay_a(table, state):\n    state.hand[table.me].move(cards.A, to=state.laid[table.me])\n"
    "    table.end_turn()\n@lay_a.when\ndef has_a(table, state):\n"
    "    return table.turn <= 2 and cards.A in state.hand[table.me]\n",
)
LUCKY = """
from simulator.skipbo import Memory, rule

class Luck(Memory):
    turn: int

@rule.after_deal
def draw_lots(table, memory: Luck, rng):
    memory.turn = 4 + rng.below(8)

@rule.after_turn
def sudden_death(table, memory: Luck):
    if table.turn == memory.turn:
        table.win(table.me)
"""
COPIED = """
from simulator.santoska import Memory, ints, rule

class Note(Memory):
    cards = ints(8)

@rule.after_deal
def note(table, memory: Note, seat):
    memory.cards[seat] = table.true_card(seat, 1, 0)

@rule.score
def twice(table, memory: Note, seat, score):
    return score + table.value(memory.cards[seat])
"""
REDRAWN = """
@rule.resample
def again(table, memory: Luck, rng):
    memory.turn = max(table.turn, 4) + rng.below(12 - max(table.turn, 4))
"""


def written(name, *edits):
    source = (GAMES / f"{name}.py").read_text("utf-8")
    for old, new in edits:
        source, count = re.subn(old, new, source, count=1)
        assert count, old
    Path(f"{name}.py").write_text(source, "utf-8")
    return str(Path(f"{name}.py").resolve())


def setup_of(game, *files):
    table = Table(game, ["random"] * 2, files=files)
    return Table(game, ["random"] * max(int(table.game.players.low), 2), files=files).setup


@pytest.mark.parametrize(
    ("name", "edits", "complaint"),
    [
        ("guess", [], r"learn from Deck.cards what .* `resample` hook"),
        ("guess", [FAIR, (r"shuffle\(state.cards\)\n\Z", "shuffle(state.cards[1:])")], "Deck.cards"),
        ("guess", [FAIR, (r"shuffle\(state.cards\)\n\Z", "shuffle(state.cards[:2])")], "Deck.cards"),
        ("guess", [FAIR, (END, "@game.view\ndef top(state):\n    return state.cards[0]")], "the view's top"),
        pytest.param("loveletter", [NO_SCENE, ONLY_THE_DECK], r"Court.hand what", marks=pytest.mark.slow),
        ("pennies", [(r"seat == 1", "seat == 0")], "Laid.first"),
        ("pennies", [NO_RESAMPLE, FACE_DOWN], "Laid.first"),
        ("pennies", MATCH_OF_PENNIES, "Laid.first"),
        ("race", [SECRET_GOAL], "Track.goal"),
        ("race", [OWN_TOTAL], "Track.places"),
        ("call", [(r"state.misses \+= 1", "state.note = state.deck.top"), NOTE_DECIDES], "Table.note"),
        ("call", [NOTED, NOTE_DECIDES], "Table.note .* make it a Count"),
        ("call", [THEIR_HAND], "the view's theirs"),
        ("call", [NOTED, COUNTED_NOTE], "the Count `note`"),
    ],
)
def test_a_secret_is_named(name, edits, complaint):
    with pytest.raises(Leak, match=complaint):
        refuse_looking_ahead(setup_of(written(name, *edits)))


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("guess", [FAIR]),
        ("guess", [UNSORTED]),
        ("guess", [(r"ints\(4\)", "ints(4)\n    _public = ['cards']")]),
        pytest.param("loveletter", [NO_SCENE], marks=pytest.mark.slow),
        pytest.param("hearts", [NO_SCENE], marks=pytest.mark.slow),
        ("pennies", []),
        ("race", []),
        ("noughts", []),
        ("call", [NOTED]),
        ("call", [(r"def call\(table,", "def call(table, rng,"), (r"\+= 1", "+= rng.below(6)")]),
        ("call", [(r"Table.hand.Card\):\n", "Table.hand.Card, claim: Card):\n    state.misses = claim\n")]),
        ("call", [NOTED, (r"note: int", "note = Count()\n    _public = ['note']")]),
    ],
)
def test_no_false_alarm(name, edits, caplog):
    setup = setup_of(written(name, *edits))
    refuse_looking_ahead(setup)
    refuse_telling_moves(setup)
    refuse_telling_views(setup)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("name", "edits", "complaint"),
    [
        ("pennies", [TWO_KINDS], r"tails\(\).* one move"),
        ("pennies", [NO_RESAMPLE, FACE_DOWN], r"lay\(0\) from lay\(1\).* `resample`"),
        ("call", [KIT_KINDS], r"lay_a\(\).* one move"),
        ("call", [(r"state.hand.*move.*", "state.note = card"), NOTE_DECIDES], r"lay\(.\) from lay"),
    ],
)
def test_a_move_that_tells_what_it_hides_is_named(name, edits, complaint):
    with pytest.raises(Leak, match=complaint):
        refuse_telling_moves(setup_of(written(name, *edits)))


@pytest.mark.parametrize(
    ("name", "edits", "complaint"),
    [
        ("call", [THEIR_HAND], r"the view's theirs \(call.py, line 46\).* `show`"),
        ("call", [(r"turn > 2", "turn > 2 and card in state.laid[1 - table.me]")], r"moves, such .* line 43"),
        ("call", [(END, "@game.scene\ndef scene(state):\n    yield str(state.deck.top)")], "sentences .* 46"),
        ("call", [NOTED, COUNTED_NOTE], r"the Count `note`.* `_public = \['note'\]`"),
        (
            "call",
            [(r"    state.deck.deal.*\n", "\\g<0>    state.misses += state.hand[seat].highest\n")],
            "`misses`",
        ),
        ("loveletter", [THEIR_HAND], r"the view's theirs \(loveletter.py, line \d+\) gives away"),
    ],
)
def test_a_certain_leak_is_refused_though_nobody_looks_ahead(name, edits, complaint):
    with pytest.raises(Leak, match=complaint):
        refuse_telling_views(setup_of(written(name, *edits)))


@pytest.mark.parametrize(
    "edit",
    [
        (r"and not sees\(state, seat, s\)", ""),  # `resample` forgets the seat's own hand
        (r"and not sees\(state, seat, s\)", "and s != seat"),  # or what a Priest has shown
        (END, "@game.view\ndef clue(table, state):\n    return state.burnt * (table.turn > 1)\n"),
    ],
)
def test_a_view_that_may_be_right_bars_only_look_ahead(edit, caplog):
    setup = setup_of(written("loveletter", edit))
    refuse_telling_views(setup)
    assert "resample changes" in caplog.text
    with pytest.raises(Leak, match="resample changes"):
        refuse_looking_ahead(setup)


def test_no_run_plays_with_a_view_that_leaks(cardsim):
    written("call", THEIR_HAND, (r"    state.misses \+= 1", "    print('missed')"))
    status, out, err = cardsim("run call.py -s random --games 2 --no-jit")
    assert (status, "the view's theirs" in err, "missed" in out + err) == (2, True, False), err


def test_a_rules_copy_of_a_hidden_card_is_a_secret():
    Path("copied.py").write_text(COPIED, "utf-8")
    with pytest.raises(Leak, match=r"Note\.cards"):
        refuse_looking_ahead(setup_of("santoska", str(Path("copied.py").resolve())))


def test_a_rules_secret_must_be_dealt_again():
    for name, source in [("lucky.py", LUCKY), ("redrawn.py", LUCKY + REDRAWN)]:
        Path(name).write_text(source, "utf-8")
    with pytest.raises(Leak, match=r"Luck\.turn"):
        refuse_looking_ahead(setup_of("skipbo", str(Path("lucky.py").resolve())))
    refuse_looking_ahead(setup_of("skipbo", str(Path("redrawn.py").resolve())))


@pytest.mark.parametrize("game", ["pig", "love_letter"])
def test_an_example_raises_no_alarm(game, caplog):
    refuse_looking_ahead(setup_of(str(EXAMPLES / f"games/{game}.py")))
    assert not caplog.messages


def test_every_command_that_would_look_ahead_refuses(cardsim):
    written("guess")
    assert cardsim("run guess.py -s random --games 2 --no-jit --out plain").status == 0
    for line in ("run guess.py -s searcher -s random", "check guess.py"):
        status, _, err = cardsim(f"{line} --no-jit")
        assert (status, "learn from Deck.cards" in err) == (2, True), err
    replay = simulator.replay("plain", deal=0, jit=False)
    with pytest.raises(Leak, match=r"Deck\.cards"):
        replay.review("random")
    page = replay.write_html("game.html").read_text("utf-8")
    assert '"curve":[]' in page and "Deck.cards" in page


def test_an_echo_cannot_read_a_face_down_card(cardsim):
    line = "run pennies.py -s random -s echo --seats fixed --games 200 --no-jit --out"
    written("pennies")
    assert cardsim(line, "fair").status == 0
    assert 70 < (games("fair").winners == 2).sum() < 130
    written("pennies", TWO_KINDS)
    status, _, err = cardsim(line, "unfair")
    assert (status, "view.last_move tells" in err) == (2, True), err


def conformed(game, jit):
    setup = setup_of(game)
    conform(setup.game, setup.rules, setup.traits_in(0), jit=jit, enough=math.inf if jit else 100)


@pytest.mark.parametrize("game", sorted(EXAMPLES.glob("games/*.py")), ids=lambda path: path.stem)
def test_the_examples_keep_their_cards_and_their_secrets(game):
    conformed(str(game), jit=False)


@pytest.mark.slow
def test_worlds_may_follow_what_play_has_shown_and_must_not_go_against_it():
    conformed(written("hearts"), jit=True)
    game = Path(written("hearts", (r"0 if state.void\[s, c // 13\] else ", ""))).rename("voidless.py")
    with pytest.raises(Nonconforming, match=r"impossible cards: .* hand while Deal.void"):
        conformed(str(game.resolve()), jit=True)
