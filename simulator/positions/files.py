"""Position files: reading one, and writing a position of a game as one."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..engine.core.game import Game
from ..engine.core.state import State
from ..engine.core.typed import Fields, Positions
from ..engine.errors import InputError, find_name
from ..engine.options import SLIP
from ..engine.play.batch import Player, Setup, blank_state
from ..planning.files import read_toml
from ..planning.games import bound, host_named, located
from ..planning.plan import make_plan
from ..planning.study import parse_study
from ..planning.values import at

_SHARED_KEYS = ("game", "with", "rules", "players")


def positions_of(game: Game) -> Positions:
    if game.positions is None:
        raise InputError(f"{game.title} has no position files. `play` and `replay --review` serve any game.")
    return game.positions


def _setup(asked: dict[str, Any], file: dict[str, Any], path: Path, players: list[Fields]) -> Setup:
    plan = make_plan(parse_study(asked, file | {"players": len(players), "seats": "fixed"}, path))
    game, [table] = plan.study.game, plan.tables
    seated = []
    for entrant, fields in zip((table.entrants[one] for one in table.seatings[0]), players, strict=True):
        with at(str(path)):
            own = {
                one.name: one.parse(fields.given[one.name]) for one in game.traits if one.name in fields.given
            }
        strategy = plan.sources[entrant.source].strategy.using(entrant.params)
        seated.append(Player(entrant.spec, strategy, {**entrant.traits, **own}))
    if why := game.misfit(table.rules, [player.traits for player in seated]):
        raise InputError(f"{path}: the table does not fit: {why}.")
    return Setup(game, table.rules, tuple(seated), (tuple(range(len(seated))),), plan.study.seed)


def read_position(file: str | Path, strategies: object = None, seed: object = None) -> tuple[Setup, State]:
    """Those who play on are `strategies`, from the seat to move, or else the game's good player."""
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(
            f"There is no position file {path}. `cardsim new GAME FILE --kind position` writes one."
        )
    document = read_toml(path, "position", 'hand = [4, "W"] or grid = [[4, "?"], ["?", "S"]]')
    with at(str(path)):
        shared = {key: document[found] for key in _SHARED_KEYS if (found := find_name(key, document))}
        if "game" not in shared:
            raise InputError('It does not name its game. Add a first line such as game = "skipbo".')
        game = bound(host_named(shared["game"], path.parent), located(shared.get("with"), path.parent))
        positions, listed = positions_of(game), shared.pop("players", None)
        table = Fields(document, (*_SHARED_KEYS, *positions.keys))
        if not isinstance(listed, list) or not game.players.low <= len(listed) <= game.players.high:
            raise InputError(
                f"It needs {game.players.low} to {game.players.high} players. Start each with [[players]]."
            )
        known = (*positions.player_keys, *(trait.name for trait in game.traits))
        players = [Fields(one, known, f"player {number}") for number, one in enumerate(listed, 1)]
        if isinstance(rules := shared.get("rules", {}), Mapping):
            implied = positions.implied_rules(table, players)
            shared["rules"] = {key: one for key, one in implied.items() if not find_name(key, rules)} | dict(
                rules
            )
    setup = _setup({"strategies": strategies or game.good_strategy, "seed": seed}, shared, path, players)
    state = blank_state(setup)
    setup.game.steps.begin(state, 0)
    state.seat = 0
    with at(str(path)):
        positions.read(state, table, players)
    return setup, state


def _lines(fields: Mapping[str, Any]) -> list[str]:
    return [
        f"{key} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in fields.items()
        if value is not None
    ]


def position_text(setup: Setup, state: State) -> str:
    """What the seat to move knows. It leaves out whatever a rule file remembers."""
    game = setup.game
    table, players = positions_of(game).write(state)
    files = [str(book.path) for book in game.books]
    rules = {
        option.name: setup.rules[option.name]
        for option in game.options
        if setup.rules[option.name] != option.default_for(len(players))
    }
    lines = [
        *_lines({"game": game.name, "with": files or None, **table}),
        *["", "[rules]"] * bool(rules),
        *_lines(rules),
    ]
    for seat, fields in players.items():
        given = setup.players[setup.seatings[0][seat]].traits
        traits = {
            one.name: given[one.name] for one in game.traits if given[one.name] != one.default and one != SLIP
        }
        lines += ["", f"[[players]]  # seat {seat}", *_lines(fields | traits)]
    return "\n".join(lines)
