"""A game in which a person has a seat. It is saved at each of their moves, and played again to resume it."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ..checks.preflight import prepare
from ..checks.strategies import play_checked
from ..core.errors import InputError, StrategyError
from ..core.game import Game
from ..core.state import Move, State
from ..play.batch import Setup
from ..play.faults import GameFault
from ..studies.tables import one_table
from ..studies.values import parse_pairs, parse_seed, split_settings
from ..system.files import RUNS, read_json, safe_name, unused, write_whole, writing
from .evaluator import with_learners
from .position_files import positions_of, remembered
from .story import Story

Ask = Callable[[list[Move]], tuple[Move, float]]  # the person's move, and the seconds that it took
_ME = re.compile(r"\s*(?:([^=:]+)=)?\s*me\s*(?::(.*))?", re.IGNORECASE)
_SAVED = "game.json"
_CHANGED = "The rules or a player have changed since the saved game began. Undo that, or add --new."


@dataclass
class Saved:
    seed: int
    moves: list[list[int]] = field(default_factory=list)  # everyone's
    seconds: dict[str, float] = field(default_factory=dict)  # that the person took, in each of their turns
    is_over: bool = False
    has_learners: bool = False  # in the seats of the game's good player
    # Digests, by which an edit is noticed.
    command: str = ""
    rules: str = ""
    position: str = ""  # the last that the person saw
    position_after: int = 0  # moves


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _position_digest(game: Game, state: State) -> str:
    """A game of one's own is all in its state, so an edit to its scene is no change."""
    zones = [] if game.file else game.scene(state, 0).zones
    cards: object = [(zone.note, zone.marked, zone.groups) for zone in zones]
    if game.zones:
        cards = positions_of(game).write(state)
    return _digest(state.seat, state.turn, state.round, state.row.winners, cards, remembered(game, state))


def _read(folder: Path) -> Saved | None:
    path = folder / _SAVED
    return read_json(path, Saved, "Add --new to deal again.") if path.exists() else None


def _folder_of(command: str, usual: Path) -> Path:
    """An edit to a file's options gives the same command another folder."""
    for path in () if (usual / _SAVED).exists() else sorted(RUNS.glob(f"play-*/{_SAVED}")):
        with suppress(InputError):
            if (saved := _read(path.parent)) and saved.command == command and not saved.is_over:
                return path.parent
    return usual


def _seated(
    game: Game,
    specs: Sequence[str],
    rules: Mapping[str, object],
    players: object,
    player: Callable[..., Move],
) -> tuple[list[Any], dict[str, object]]:
    """The strategies, with a Python player in place of `me`, and the rules, with that player's traits."""
    specs = list(specs) if any(map(_ME.fullmatch, specs)) else ["me", *specs]
    if len(specs) == 1 and game.players.parse(players or rules.get("players", game.players.low)) != 1:
        specs.append(game.good_strategy)
    strategies: list[Any] = []
    rules = dict(rules)
    for spec in specs:
        found = _ME.fullmatch(spec)
        label = (found[1] or "me").strip() if found else ""
        strategies.append({"label": label, "strategy": player} if found else spec)
        traits = parse_pairs(split_settings(found[2] or ""), "me:handicap=5") if found else {}
        rules |= {f"{label}.{name}": value for name, value in traits.items()}
    return strategies, rules


class HumanGame:
    """`saved` and `story` are there once `play` has begun."""

    saved: Saved
    story: Story

    def __init__(self, game: Game, specs: Sequence[str], players: str | None, rules: dict[str, str]) -> None:
        strategies, settings = _seated(game, specs, rules, players, lambda view: self._decide(view))
        self._setup, table, sources = one_table(game, strategies, settings, players)
        seated = [table.entrants[number] for number in table.seatings[0]]
        people = [seat for seat, one in enumerate(seated) if sources[one.source].is_object]
        if len(people) > 1:
            raise InputError(
                "Only one seat can be `me`. The last -s fills any spare seats, so end with another."
            )
        prepare(game, sources, [table], jit=True, compile_rules=False)
        identity = _digest(game.words, table.rules, [(one.label, one.spec, one.settings) for one in seated])
        name = f"play-{safe_name(game.name)}-{identity[:10]}"
        self._command = _digest(game.words, players, rules, [*specs])
        self._rules = _digest(table.rules, [[*file.contents.values()] for file in game.files])
        self.folder, [self.seat] = _folder_of(self._command, RUNS / name), people
        self._questions: SimpleQueue[tuple[list[Move], Future[Move]]] = SimpleQueue()
        self._is_resuming, self.has_new_rules = True, False
        self._names_rivals = not all(map(_ME.fullmatch, specs))

    def _open(self, seed: int | None, new: bool) -> Saved:
        """An earlier game that is not the one asked for is kept beside it."""
        path = self.folder / _SAVED
        held = None if new else _read(self.folder)
        if held and (held.seed == seed or (seed is None and not held.is_over)):
            return held
        if path.exists():
            path.replace(unused(self.folder / "earlier"))
        has_learners = not self._names_rivals and len(self._setup.players) > 1
        return Saved(
            parse_seed("random") if seed is None else seed, has_learners=has_learners, rules=self._rules
        )

    def _seat_rivals(self) -> Setup:
        """A game goes on against those with whom it began."""
        setup = replace(self._setup, seed=self.saved.seed)
        learners = with_learners(setup) if self.saved.has_learners else None
        self.saved.has_learners = bool(learners) or (self.saved.has_learners and bool(self.saved.moves))
        players, own = [*(learners or setup).players], setup.seatings[0][self.seat]
        players[own] = setup.players[own]
        return replace(setup, players=tuple(players))

    def _save(self) -> None:
        write_whole(self.folder / _SAVED, json.dumps(vars(self.saved)).encode())

    def _refuse_another_game(self, made: list[list[int]]) -> None:
        saved, state = self.saved, self.story.state
        if made[: len(saved.moves)] != saved.moves or (saved.is_over and not state.is_over):
            raise InputError(_CHANGED)
        if saved.position:
            seen = [*(one.state for one in self.story.decisions), state][: saved.position_after + 1][-1]
            is_alike = (
                saved.rules == self._rules or _position_digest(self._setup.game, seen) == saved.position
            )
        else:
            is_alike = not saved.moves or saved.is_over == state.is_over
        if not is_alike:
            raise InputError(_CHANGED)
        self._is_resuming, self.has_new_rules = False, saved.rules not in ("", self._rules)

    def _save_position(self) -> None:
        made, state = [[*one.move] for one in self.story.decisions], self.story.state
        if self._is_resuming:
            self._refuse_another_game(made)
        self.saved = replace(
            self.saved, moves=made, is_over=state.is_over, command=self._command, rules=self._rules
        )
        self.saved.position, self.saved.position_after = _position_digest(self._setup.game, state), len(made)
        self._save()

    def _decide(self, view: Any) -> Move:
        """On the game's thread. A game in which a fault arose is played once more, so it may be a copy's."""
        legal: list[Move] = [view.legal_move(number) for number in range(view.legal_move_count)]
        saved = self.saved.moves
        if view.moves_made >= len(saved):
            self._questions.put((legal, answer := Future[Move]()))
            return answer.result()
        made = [[*one.move] for one in self.story.decisions[: view.moves_made]]
        for move in (one for one in legal if [*made, [*one]] == saved[: len(made) + 1]):
            return move
        raise InputError(_CHANGED)

    def _answer(self, ask: Ask) -> bool:
        """On the thread that watches the game, where Ctrl-C works. It has no time limit."""
        if not self._questions.empty():
            legal, answer = self._questions.get()
            try:
                self._save_position()
                move, seconds = ask(legal)
                turn = f"{self.story.state.round} {self.story.state.turn}"
                self.saved.moves.append([*move])
                self.saved.seconds[turn] = self.saved.seconds.get(turn, 0) + seconds
                self._save()
                answer.set_result(move)
            finally:
                answer.cancel()  # unless it has its result
        return False

    def play(self, seed: str | None, new: bool, ask: Ask) -> None:
        """Raises `KeyboardInterrupt` if the person leaves."""
        number = None if seed is None else parse_seed(seed)
        with writing(self.folder):
            self.saved = self._open(number, new)
            setup = self._seat_rivals()
            self._save()
            self.story = Story(setup, 0, [setup.players[one].label for one in setup.seatings[0]])
            try:
                play_checked(self.story.batch, abandoned=lambda: self._answer(ask))
            except GameFault as fault:
                if self.story.batch.error and self.story.state.seat == self.seat:
                    raise self.story.batch.error from None  # it is no fault of the person's
                # The game can go on once that is mended, so a rival's cards stay hidden.
                raise StrategyError(str(fault).partition("\nIt was in")[0]) from None
            self._save_position()
