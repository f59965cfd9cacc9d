"""A game in which a person has a seat. It is saved at each of their moves, and played again to resume it."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..engine.core.moves import Move
from ..engine.errors import InputError
from ..engine.play import watch
from ..engine.play.story import Story
from ..planning.plan import make_plan
from ..planning.study import parse_study
from ..planning.values import parse_pairs, parse_seed, split_settings
from .preflight import prepare
from .setups import setup_of
from .store.files import unused, write_whole
from .store.folder import RUNS, writing
from .store.record import safe_name

_ME = re.compile(r"\s*(?:([^=:]+)=)?\s*me\s*(?::(.*))?", re.IGNORECASE)
_SAVED = "game.json"


@dataclass
class Saved:
    seed: int
    moves: list[list[int]] = field(default_factory=list)  # everyone's
    seconds: dict[str, float] = field(default_factory=dict)  # that the person took, in each of their turns
    is_over: bool = False


def _read(path: Path) -> Saved | None:
    try:
        return Saved(**json.loads(path.read_bytes())) if path.exists() else None
    except (ValueError, TypeError):
        raise InputError(f"The saved game {path} is damaged. Add --new to deal again.") from None


def _seated(asked: dict[str, Any], specs: Sequence[str], player: Callable[..., Move]) -> dict[str, Any]:
    """The study, with a Python player in place of `me`."""
    specs = list(specs) if any(map(_ME.fullmatch, specs)) else ["me", *specs]
    if len(specs) == 1:
        specs.append(parse_study({"game": asked["game"]}).game.good_strategy)
    strategies: list[Any] = []
    rules = dict(asked["rules"])
    for spec in specs:
        found = _ME.fullmatch(spec)
        label = (found[1] or "me").strip() if found else ""
        strategies.append({"label": label, "strategy": player} if found else spec)
        traits = parse_pairs(split_settings(found[2] or ""), "me:handicap=5") if found else {}
        rules |= {f"{label}.{name}": value for name, value in traits.items()}
    return asked | {"strategies": strategies, "rules": rules, "seats": "fixed", "games": 1}


class Sitting:
    """`ask` is called for each of the person's moves, and gives it with the seconds that it took."""

    def __init__(
        self,
        asked: dict[str, Any],
        specs: Sequence[str],
        seed: str | None,
        new: bool,
        ask: Callable[["Sitting", list[Move]], tuple[Move, float]],
    ) -> None:
        plan = make_plan(parse_study(_seated(asked, specs, lambda view: self._decide(view))))
        game, [table], self._ask = plan.study.game, plan.tables, ask
        seated = [table.entrants[number] for number in table.seatings[0]]
        people = [seat for seat, one in enumerate(seated) if plan.sources[one.source].is_object]
        if len(people) > 1:
            raise InputError(
                "Only one seat can be `me`. The last -s fills any spare seats, so end with another."
            )
        prepare(game, plan.sources, plan.tables, jit=True, compile_rules=False)
        identity = repr((game.words, table.rules, [(one.label, one.spec, one.settings) for one in seated]))
        name = f"play-{safe_name(game.name)}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"
        self.folder, [self.seat] = RUNS / name, people
        self._is_new, self._seed = new, None if seed is None else parse_seed(seed)
        self._setup, self._labels = setup_of(game, table, plan.sources, 0), [one.label for one in seated]

    def _open(self) -> Saved:
        """An earlier game that is not the one asked for is kept beside it."""
        path = self.folder / _SAVED
        held = None if self._is_new else _read(path)
        if held and (held.seed == self._seed or (self._seed is None and not held.is_over)):
            return held
        if path.exists():
            path.replace(unused(self.folder / "earlier"))
        return Saved(parse_seed("random") if self._seed is None else self._seed)

    def _save(self) -> None:
        write_whole(self.folder / _SAVED, json.dumps(vars(self.saved)).encode())

    def _decide(self, view: Any) -> Move:
        made, saved = [[*one.move] for one in self.story.decisions], self.saved
        legal = [view.legal_move(number) for number in range(view.legal_move_count)]
        if len(made) < len(saved.moves):
            if made == saved.moves[: len(made)] and (move := Move(*saved.moves[len(made)])) in legal:
                return move
            raise InputError(
                "A rule or a player has changed since the saved game began. Undo that, or add --new."
            )
        move, seconds = self._ask(self, legal)
        turn = f"{view.round} {view.turn}"
        saved.moves, saved.seconds[turn] = [*made, [*move]], saved.seconds.get(turn, 0) + seconds
        self._save()
        return move

    def play(self) -> None:
        """Raises `KeyboardInterrupt` if the person leaves."""
        with writing(self.folder):
            self.saved = self._open()
            self._save()
            setup = replace(self._setup, seed=self.saved.seed)
            # With a player who is not compiled, the game is played on this thread, and has no time limit.
            self.story = Story(setup, 0, self._labels, lambda player: player.label != self._labels[self.seat])
            try:
                watch.play(self.story.batch)
            except watch.GameFault:
                if self.story.batch.error and self.story.batch.state.seat == self.seat:
                    raise self.story.batch.error from None  # it is no fault of the person's
                raise
            self.saved.is_over = True
            self._save()
