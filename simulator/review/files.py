"""Position files: reading one, and writing a position of a game as one."""

import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from ..core.errors import InputError, find_name
from ..core.flow import MOST_MOVES_IN_A_TURN
from ..core.game import Game
from ..core.harness import copy_of
from ..core.moves import Move, load_move, store_move
from ..core.options import SLIP, Option
from ..core.position_files import Fields, Positions
from ..core.state import State
from ..play.batch import Player, Setup, blank_state
from ..studies.files import read_toml
from ..studies.games import bound, game_named, located
from ..studies.plan import make_plan
from ..studies.study import parse_study
from ..studies.values import at
from .memories import remembered, remind
from .worker import with_hooks

T = TypeVar("T")
_SHARED_KEYS = ("game", "with", "rules", "players")
_ANY_GAMES_KEYS = ("seat", "turn", "moves_made", "last_move", "asking", "memory")


def positions_of(game: Game) -> Positions:
    if game.positions is None:
        raise InputError(f"{game.title} has no position files. `play` and `replay --review` serve any game.")
    return game.positions


def _from_seat(players: list[T], first: int) -> list[T]:
    return players[first:] + players[:first]


def _traits(game: Game, fields: Fields) -> dict[str, Any]:
    """One whose name is a key of the game's players goes under `traits`."""
    taken = positions_of(game).player_keys
    given = {key: value for key, value in fields.given.items() if key not in taken}
    given |= Fields(fields.get("traits", {}), [one.name for one in game.traits], fields.named("traits")).given
    return {one.name: one.parse(given[one.name]) for one in game.traits if one.name in given}


def _setup(asked: dict[str, Any], file: dict[str, Any], path: Path, players: list[Fields], me: int) -> Setup:
    plan = make_plan(parse_study(asked, file | {"players": len(players), "seats": "fixed"}, path))
    game, [table] = plan.study.game, plan.tables
    seated = []
    for entrant, fields in zip((table.entrants[one] for one in table.seatings[0]), players, strict=True):
        with at(str(path)):
            own = _traits(game, fields)
        strategy = plan.sources[entrant.source].strategy.using(entrant.params)
        seated.append(Player(entrant.spec, strategy, {**entrant.traits, **own}))
    seated = _from_seat(seated, -me)
    if why := game.why_refused(table.rules, [player.traits for player in seated]):
        raise InputError(f"{path}: the table does not fit: {why}.")
    return Setup(game, table.rules, tuple(seated), (tuple(range(len(seated))),), plan.study.seed)


def _read_progress(game: Game, state: Any, table: Fields) -> None:
    """How far play has come, as the rules can tell."""
    state.turn = table.whole("turn", 1, state.turn_limit, min(state.turn, state.turn_limit))
    state.moves_made = table.whole("moves_made", 0, 10**12, 0)
    state.move_limit = state.moves_made + MOST_MOVES_IN_A_TURN
    last = [Option("last_move", 0, "", 0, 2**16).whole(one) for one in table.items("last_move", [0] * 4)]
    if len(last) != len(Move._fields):
        raise InputError(f"last_move must have four numbers: {', '.join(Move._fields)}.")
    store_move(state.move, Move(*last))
    state.asker = table.whole("asking", 0, len(game.files), 0 if "turn" in table.given else state.asker)
    remind(game, state, table.get("memory", {}))
    if game.files:
        state.turns_opened = state.row.turns + state.turn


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
        game = bound(game_named(shared["game"], path.parent), located(shared.get("with"), path.parent))
        positions, listed = positions_of(game), shared.pop("players", None)
        table = Fields(document, (*_SHARED_KEYS, *_ANY_GAMES_KEYS, *positions.keys))
        if not isinstance(listed, list) or not game.players.low <= len(listed) <= game.players.high:
            raise InputError(
                f"It needs {game.players.low} to {game.players.high} players. Start each with [[players]]."
            )
        me = table.whole("seat", 0, len(listed) - 1, 0)
        known = (*positions.player_keys, "traits", *(trait.name for trait in game.traits))
        players = [Fields(one, known, f"player {number}") for number, one in enumerate(listed, 1)]
        if isinstance(rules := shared.get("rules", {}), Mapping):
            implied = positions.implied_rules(table, players)
            shared["rules"] = {key: one for key, one in implied.items() if not find_name(key, rules)} | dict(
                rules
            )
    setup = _setup({"strategies": strategies or game.good_strategy, "seed": seed}, shared, path, players, me)
    game, state = setup.game, blank_state(setup)
    with_hooks(game, state, lambda: game.steps.begin(state, 0))
    state.seat, state.is_over = me, False
    with at(str(path)):
        positions.read(state, table, _from_seat(players, -me))
        _read_progress(game, state, table)
    return setup, state


def _toml(value: Any) -> str:
    """In ASCII, which comes through any code page."""
    if isinstance(value, str):
        return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{ord(found[0]):08X}", value) + '"'
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return repr(value).lower()


def _key(name: str) -> str:
    return name if name.isascii() else _toml(name)


def _lines(fields: Mapping[str, Any], under: str = "") -> list[str]:
    return [f"{under}{_key(key)} = {_toml(value)}" for key, value in fields.items() if value is not None]


def _player_lines(setup: Setup, seat: int, fields: Mapping[str, Any]) -> list[str]:
    game, given = setup.game, setup.players[setup.seatings[0][seat]].traits
    lines = ["", f"[[players]]  # seat {seat}", *_lines(fields)]
    for one in (one for one in game.traits if given[one.name] != one.default and one != SLIP):
        lines += _lines({one.name: given[one.name]}, "traits." * (one.name in positions_of(game).player_keys))
    return lines


def _memory_lines(game: Game, state: State, luck: int) -> list[str]:
    """Any secrets in it are dealt again."""
    imagined = copy_of(state)
    with_hooks(game, imagined, lambda: game.steps.imagine(imagined, state.seat, luck))
    memories = remembered(game, imagined).items()
    return [line for name, fields in memories for line in ("", f"[memory.{_key(name)}]", *_lines(fields))]


def position_text(setup: Setup, state: State) -> str:
    """What the seat to move knows."""
    game = setup.game
    table, players = positions_of(game).write(state)
    files = [file.path.as_posix() for file in game.files if file.path]
    rules = {
        option.name: setup.rules[option.name]
        for option in game.options
        if setup.rules[option.name] != option.default_for(len(players))
    }
    progress = {
        "moves_made": state.moves_made,
        "last_move": load_move(state.move),
        "asking": state.asker or None,
    }
    sight = [
        *_lines({"seat": state.seat, "turn": state.turn, **table, **(progress if files else {})}),
        *["", "[rules]"] * bool(rules),
        *_lines(rules),
    ]
    for seat in _from_seat([*range(state.players)], state.seat):
        sight += _player_lines(setup, seat, players[seat])
    memory = _memory_lines(game, state, zlib.crc32("".join(sight).encode())) if files else []
    return "\n".join([*_lines({"game": game.name, "with": files or None}), *sight, *memory])
