"""The pages on the games and on replays agree with the declarations and with real games."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from simulator.core.options import show
from simulator.games import find_game, game_names

from . import golden
from .tables import Table

DOCS = Path(__file__).parents[2] / "docs"
EVENTFUL = {
    "skipbo": Table(
        "skipbo", ["greedy"] * 4, {"teams": True, "target_score": 50, "stock": 25, "refill": False}
    ),
    "santoska": Table("santoska", ["greedy"] * 2, {"copies": 2}, [{"forget": 0.1}]),
}

pytestmark = pytest.mark.parametrize("name", game_names())


def section(page, heading):
    [path] = DOCS.glob(f"*/{page}.md")
    text = path.read_text(encoding="utf-8")
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", text, re.MULTILINE | re.DOTALL)[1]


def rows(page, heading):
    """A table's cells, by the name in its first column."""
    lines = [line.split("|")[1:-1] for line in section(page, heading).splitlines() if line.startswith("| `")]
    return {cells[0].strip("` "): [cell.strip() for cell in cells[1:]] for cells in lines}


def default_and_range(option):
    if isinstance(option.default, bool | str):
        return [show(option.default), option.allowed]
    span = f"{option.low:,} to {option.high:,}"
    if isinstance(option.default, tuple):
        items = "numbers" if option.as_given else "different values"
        return [show(option.default), f"{option.sizes[0]} to {option.sizes[1]} {items}, {span}"]
    return [f"{option.default:,g}", span + ", even" * option.even]


def test_the_options_and_traits(name):
    game = find_game(name)
    for heading, options in {"Options": game.options, "Traits": game.traits}.items():
        listed = {option: cells[:2] for option, cells in rows(name, heading).items()}
        assert listed == {option.name: default_and_range(option) for option in options}


def test_the_presets(name):
    assert {preset: cells[0].strip("`") for preset, cells in rows(name, "Presets").items()} == {
        key: ", ".join(f"{option}={show(value)}" for option, value in preset.changes.items())
        for key, preset in find_game(name).presets.items()
    }


def test_the_columns_of_the_log(name):
    assert list(rows(name, "What the log records")) == list(find_game(name).columns)


def test_the_events_and_their_keys(name):
    recorded = defaultdict(set)
    for event in EVENTFUL[name].record()[0]:
        recorded[event["event"]] |= set(event) - {"event"}
    listed = rows("replay", f"{find_game(name).title} events") | {
        "turn": rows("replay", "In any game")["turn"]
    }
    assert {kind: set(re.findall(r"`(\w+)`", cells[0])) for kind, cells in listed.items()} == recorded


def test_the_excerpts_are_from_a_real_game(name):
    title = find_game(name).title
    for heading, whole in {title: golden.text(name), f"{title} events": golden.jsonl(name)}.items():
        [excerpt] = re.findall(r"```\w+\n(.*?)```", section("replay", heading), re.DOTALL)
        assert excerpt in whole
