"""What a user's game file or rule file declares: hooks, with the options and state that they use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Literal

from .errors import StrategyError


class RuleError(StrategyError):
    """A user's rule or game cannot be loaded or compiled, or misbehaves in play."""


@dataclass(frozen=True)
class Hook:
    kind: str  # the name of its decorator
    function: FunctionType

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
    def words(self) -> str:
        """The first paragraph of its docstring, or else its name."""
        opening = (self.function.__doc__ or "").strip().partition("\n\n")[0]
        return " ".join(opening.split()).removesuffix(".") or self.name.replace("_", " ")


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
