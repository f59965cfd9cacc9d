"""Position files: reading one, and writing a position of a game as one, with what its rules remember."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import tomli_w

from ..core.errors import InputError, find_name
from ..core.game import Game
from ..core.harness import copy_of
from ..core.hook_files import RuleError
from ..core.options import SLIP, Option
from ..core.position_files import Fields, Positions
from ..core.state import Move, State, store_move
from ..core.steps import MOST_MOVES_IN_A_TURN, seen_move
from ..play.batch import Player, Setup, blank_state
from ..play.faults import cause_of, endless
from ..play.watch import Watched
from ..players.declarations import Memory, blank_memory
from ..studies.files import read_toml
from ..studies.games import bound, game_named, located
from ..studies.specs import Loader, parse_specs
from ..studies.tables import OneTable, one_table
from ..studies.values import at, parse_seed
from ..user_rules.chains import declared_by, field_for

T = TypeVar("T")
_TABLE_KEYS = ("game", "with", "rules", "players")
_ANY_GAMES_KEYS = ("seat", "turn", "moves_made", "last_move", "asking", "memory")
# What only these use cannot change the game, and may be a count of cards that nobody has seen.
_ONLOOKERS = ("measure", "before_move", "resample")


def _records(game: Game, state: State) -> Iterator[tuple[str, Any]]:
    """Each by the name of its class, which is numbered if it is not the first of that name."""
    hooks = (hook for hook in game.hooks() if hook.kind not in _ONLOOKERS)
    used = dict.fromkeys(one for hook in hooks for one in declared_by(hook, game.files[0].usual).values())
    names: list[str] = []
    memories: list[type] = [one for one in used if issubclass(one, Memory)]
    for one in (one for one in memories if blank_memory(one).nbytes):
        names.append(name := one.__name__)
        record = np.frombuffer(getattr(state, field_for(one)), blank_memory(one).dtype, 1)
        yield name + f"-{names.count(name)}" * (names.count(name) > 1), record


def remembered(game: Game, state: State) -> dict[str, dict[str, Any]]:
    return {
        name: {field: record[field][0].tolist() for field in record.dtype.names}
        for name, record in _records(game, state)
    }


def _numbers(given: object, blank: Any, where: str) -> Any:
    numbers = np.array(given, object)
    kinds, words = {"b": ((bool,), "true or false"), "i": ((int,), "a whole number")}.get(
        blank.dtype.kind, ((int, float), "a number")
    )
    if numbers.shape != blank.shape or not all(
        isinstance(one, kinds) and (not isinstance(one, int) or -(2**63) <= one < 2**63)
        for one in numbers.flat
    ):
        size = f"a list of {' lists of '.join(map(str, blank.shape))} items, each " * bool(blank.shape)
        raise InputError(f"{where} must be {size}{words}.")
    return numbers


def _read_memories(game: Game, state: State, given: object) -> None:
    records = dict(_records(game, state))
    for name, values in Fields(given, records, "memory").given.items():
        record = records[name]
        fields = Fields(values, record.dtype.names, f"memory.{name}")
        for field, value in fields.given.items():
            record[field][0] = _numbers(value, record[field][0], fields.named(field))


def _with_hooks(game: Game, state: State, work: Callable[[], None]) -> None:
    """Does work on a state in plain Python, in which users' hooks may fail."""
    if not (task := Watched(work)).ends():
        raise RuleError(endless(task.stop()))
    if task.error:
        raise RuleError(cause_of(task.error, game, state))


def positions_of(game: Game) -> Positions:
    if game.positions is None:
        raise InputError(
            f"{game.title} declares no zones, so it has no position files. "
            "`play` and `replay --review` serve any game."
        )
    return game.positions


def _from_seat(players: list[T], first: int) -> list[T]:
    return players[first:] + players[:first]


def _traits(game: Game, fields: Fields) -> dict[str, Any]:
    """One whose name is a key of the game's players goes under `traits`."""
    taken = positions_of(game).player_keys
    given = {key: value for key, value in fields.given.items() if key not in taken}
    given |= Fields(fields.get("traits", {}), [one.name for one in game.traits], fields.named("traits")).given
    return {one.name: one.parse(given[one.name]) for one in game.traits if one.name in given}


def _seated(table: OneTable, players: list[Fields], me: int) -> Setup:
    """Each player has the traits that the file gives, and the first sits in seat `me`."""
    setup, game, seated = table.setup, table.setup.game, []
    for number, fields in zip(setup.seatings[0], players, strict=True):
        one, spec = setup.players[number], table.table.entrants[number].spec
        seated.append(Player(spec, one.strategy, {**one.traits, **_traits(game, fields)}))
    seated = _from_seat(seated, -me)
    if why := game.why_refused(setup.rules, [player.traits for player in seated]):
        raise InputError(f"the table does not fit: {why}.")
    return replace(setup, players=tuple(seated), seatings=(tuple(range(len(seated))),))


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
    _read_memories(game, state, table.get("memory", {}))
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
        shared = {key: document[found] for key in _TABLE_KEYS if (found := find_name(key, document))}
        if "game" not in shared:
            raise InputError('It does not name its game. Add a first line such as game = "skipbo".')
        game = bound(game_named(shared["game"], path.parent), located(shared.get("with"), path.parent))
        positions, listed = positions_of(game), shared.get("players")
        table = Fields(document, (*_TABLE_KEYS, *_ANY_GAMES_KEYS, *positions.keys))
        if not isinstance(listed, list) or not game.players.low <= len(listed) <= game.players.high:
            raise InputError(
                f"It needs {game.players.low} to {game.players.high} players. Start each with [[players]]."
            )
        me = table.whole("seat", 0, len(listed) - 1, 0)
        known = (*positions.player_keys, "traits", *(trait.name for trait in game.traits))
        players = [Fields(one, known, f"player {number}") for number, one in enumerate(listed, 1)]
        if isinstance(rules := shared.get("rules", {}), Mapping):
            implied = positions.implied_rules(table, players)
            rules = {**{key: one for key, one in implied.items() if not find_name(key, rules)}, **rules}
    loader, number = Loader(game, Path()), 0 if seed is None else parse_seed(seed)
    parse_specs(strategies := strategies or game.good_strategy, loader)  # its faults are not the file's
    with at(str(path)):
        made = one_table(game, strategies, rules, len(players), seed=number, loader=loader)
        setup = _seated(made, players, me)
    state = blank_state(setup)
    _with_hooks(game, state, lambda: game.steps.begin(state, 0))
    state.seat, state.is_over = me, False
    with at(str(path)):
        positions.read(state, table, _from_seat(players, -me))
        _read_progress(game, state, table)
    return setup, state


def _toml(value: Any) -> str:
    """tomli-w would give each item of a list a line of its own, and a grid should read as one."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return tomli_w.dumps({"key": value}).removeprefix("key = ").rstrip()


def _key(name: str) -> str:
    return name if name.isascii() else _toml(name)


def _lines(fields: Mapping[str, Any], under: str = "") -> list[str]:
    lines = []
    for key, value in fields.items():
        if isinstance(value, Mapping):
            lines += _lines(value, f"{under}{_key(key)}.")
        elif value is not None:
            lines.append(f"{under}{_key(key)} = {_toml(value)}")
    return lines


def _player_lines(setup: Setup, seat: int, fields: Mapping[str, Any]) -> list[str]:
    game, given = setup.game, setup.traits_in(0)[seat]
    lines = ["", f"[[players]]  # seat {seat}", *_lines(fields)]
    for one in (one for one in game.traits if given[one.name] != one.default and one != SLIP):
        lines += _lines({one.name: given[one.name]}, "traits." * (one.name in positions_of(game).player_keys))
    return lines


def _memory_lines(game: Game, state: State, luck: int) -> list[str]:
    """Any secrets in it are dealt again."""
    imagined = copy_of(state)
    _with_hooks(game, imagined, lambda: game.steps.imagine(imagined, state.seat, luck))
    counts, lines = game.zones.counts if game.zones else (), []
    for number, (name, fields) in enumerate(remembered(game, imagined).items()):
        own = {key: value for key, value in fields.items() if number or key not in counts}
        lines += ["", f"[memory.{_key(name)}]", *_lines(own)] if own else []
    return lines


def _named(file: Path, folder: Path | None) -> str:
    return (
        file.relative_to(folder.resolve()) if folder and file.is_relative_to(folder.resolve()) else file
    ).as_posix()


def position_text(setup: Setup, state: State, folder: Path | None = None) -> str:
    """What the seat to move knows. Files are named from the `folder` in which it will lie, if given."""
    game = setup.game
    table, players = positions_of(game).write(state)
    files = [_named(file.path, folder) for file in game.rule_files if file.path]
    rules = {
        option.name: setup.rules[option.name]
        for option in game.options
        if setup.rules[option.name] != option.default_for(len(players))
    }
    progress = {
        "moves_made": state.moves_made,
        "last_move": seen_move(state, state.seat),
        "asking": state.asker or None,
    }
    sight = [
        *_lines({"seat": state.seat, "turn": state.turn, **table, **(progress if game.files else {})}),
        *["", "[rules]"] * bool(rules),
        *_lines(rules),
    ]
    for seat in _from_seat([*range(state.players)], state.seat):
        sight += _player_lines(setup, seat, players[seat])
    memory = _memory_lines(game, state, zlib.crc32("".join(sight).encode())) if game.files else []
    name = _named(game.file.path, folder) if game.file and game.file.path else game.typed
    return "\n".join([*_lines({"game": name, "with": files or None}), *sight, *memory])


def opening_text(game: Game, folder: Path) -> str:
    """Of the first decision of a deal."""
    state = blank_state(setup := one_table(game, game.good_strategy, {}, None).setup)
    _with_hooks(game, state, lambda: game.steps.begin(state, 0))
    return position_text(setup, state, folder) + "\n"
