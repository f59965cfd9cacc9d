"""What a user's game file or rule file declares: hooks, with the options and state that they use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Literal, get_type_hints

from .errors import StrategyError

DECLARED = ("options", "traits", "state", "memory")
# What each kind of hook may take besides those and `table`. One that may take `rng` may change something.
TAKES = {
    "forbid": ("move", "card"),
    "when": (),
    "offer": (),
    "move": ("rng",),
    "before_move": ("move", "card", "rng"),
    "after_move": ("move", "card", "rng"),
    "after_deal": ("seat", "rng"),
    "before_turn": ("rng",),
    "after_turn": ("rng",),
    "score": ("seat", "score", "rng"),
    "after_round": ("seat", "rng"),
    "resample": ("seat", "rng"),
    "measure": ("move", "card", "seat"),
    "value": ("seat",),
    "standing": ("seat",),
    "payoff": ("seat",),
    "copies": ("card",),
    "scene": ("seat",),
    "view": ("view",),
}


class RuleError(StrategyError):
    """A user's rule or game cannot be loaded or compiled, or misbehaves in play."""


@dataclass(frozen=True)
class Hook:
    kind: str  # the name of its decorator
    function: FunctionType
    move: "Hook | None" = None  # that a `when` is about
    order: int = 0  # of a `score` hook among the others

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def place(self) -> str:
        return f"{self.function.__code__.co_filename}, line {self.function.__code__.co_firstlineno}"

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.function.__code__.co_varnames[: self.function.__code__.co_argcount]

    @property
    def own_arguments(self) -> list[str]:
        """Those that a move or a view's accessor is called with."""
        return [name for name in self.arguments if name not in ("table", *DECLARED, *TAKES[self.kind])]

    @property
    def words(self) -> str:
        """The first paragraph of its docstring, or else its name."""
        opening = (self.function.__doc__ or "").strip().partition("\n\n")[0]
        return " ".join(opening.split()).removesuffix(".") or self.name.replace("_", " ")

    def hint(self, name: str, with_details: bool = False) -> Any:
        """The annotation of one argument or of "return", if it has one."""
        if name not in (given := self.function.__annotations__):
            return None
        alone = type("Hinted", (), {"__annotations__": {name: given[name]}})
        try:
            return get_type_hints(alone, self.function.__globals__, include_extras=with_details)[name]
        except NameError as error:
            raise RuleError(f"{self.place}: in an annotation, {error}.") from None


@dataclass(eq=False)
class HookFile:
    """Filled in while its file runs."""

    name: str = ""
    hooks: list[Hook] = field(default_factory=list)
    usual: dict[str, type] = field(default_factory=dict)  # a game's own `state`, `options` and `traits`
    classes: list[type] = field(default_factory=list)  # all the options, traits and state that it uses
    typed: str = ""  # as the user named it
    variable: str = "game"  # that holds a game's `Game`
    module: ModuleType | None = None
    path: Path | None = None  # unless it is installed
    contents: Mapping[str, bytes] = field(default_factory=dict)  # all that it read, by path from its folder


@dataclass(frozen=True)
class OwnMeasure:
    key: str
    title: str
    kind: Literal["whole", "share", "fraction"]
    per_seat: bool

    def columns(self, seats: int) -> list[str]:
        return [f"{self.key}_{seat}" for seat in range(seats)] if self.per_seat else [self.key]
