"""A game: its description, and the rules that play it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .cards.reading import Cards
from .cards.zones import Zones
from .description import Description, Rules
from .forward_model import model_of
from .hook_files import Hook, HookFile
from .loop import kernel_of
from .options import Value
from .position_files import Positions
from .primitives.structs import Address
from .scene import Narrator, Scene
from .state import State
from .steps import NOT_LISTED, Steps
from .tabletop import HookPoints
from .view import GameView, show_moves


@dataclass(eq=False, kw_only=True)
class Game(Description):
    state_type: type[State]
    view_type: type[GameView[Any]]
    steps: Steps
    scene: Callable[[Any, int], Scene]  # the table as a seat sees it
    lay: Callable[[Any, Rules], None] = lambda state, rules: None  # writes what else follows from the rules
    lay_traits: Callable[[Any, Sequence[Mapping[str, Value]]], None] = lambda state, traits: None
    hook_points: HookPoints | None = None  # where users' rules take hold
    cards: Cards | None = None
    positions: Positions | None = None  # as people type them
    narrator: type[Narrator[Any]] = Narrator
    broken_rules: Mapping[int, str] = field(default_factory=lambda: {NOT_LISTED: "the rules do not allow it"})

    zones: Zones | None = None  # that a user's state declares
    file: HookFile | None = None  # that defines a user's game
    strategies: Mapping[str, Any] = field(default_factory=dict)  # in that file
    rule_files: tuple[HookFile, ...] = ()
    changed: "Game | None" = None  # by the rule files
    fingerprint: Callable[[], str] = str  # of all that users' files add to its machine code

    def __post_init__(self) -> None:
        if not self.files:
            show_moves(self.view_type, self.steps)

    @property
    def base(self) -> "Game":
        """The game without its rule files. Strategies are written and compiled for it."""
        return self.changed or self

    @property
    def files(self) -> tuple[HookFile, ...]:
        return (self.file, *self.rule_files) if self.file else self.rule_files

    def hooks(self, *kinds: str) -> list[Hook]:
        """Those of these kinds, or of any."""
        return [hook for file in self.files for hook in file.hooks if not kinds or hook.kind in kinds]

    @property
    def resamples(self) -> bool:
        """Whether the game says what a seat cannot know."""
        return not self.file or bool(self.zones or self.hooks("resample"))

    @property
    def typed(self) -> str:
        """As commands name it."""
        return self.file.typed if self.file else self.name

    @property
    def words(self) -> list[str]:
        """As a command names it with its rule files."""
        return [self.typed, *(word for file in self.rule_files for word in ("--with", file.typed))]

    @cached_property
    def kernel(self) -> Callable[[Address], int]:
        return kernel_of(self.state_type, self.steps, bool(self.files))

    @cached_property
    def model(self) -> Callable[[Address], int]:
        return model_of(self.state_type, self.steps)

    @property
    def usual_rules(self) -> Mapping[str, int]:
        """The few that are worth compiling in. Any other value of one takes a second, general compilation."""
        usual: Mapping[str, int] = self.state_type.fields["rules"].usual_values
        return usual

    def is_usual(self, rules: Rules) -> bool:
        return bool(self.usual_rules) and all(
            rules[name] == value for name, value in self.usual_rules.items()
        )

    def set_up(self, state: State, rules: Rules, players: int) -> None:
        """Makes a state of zeros a blank one, but for its traits."""
        state.players = players
        for name in rules.keys() & state.rules.fields.keys():
            setattr(state.rules, name, rules[name])
        self.lay(state, rules)

    def seat(self, state: State, traits: Sequence[Mapping[str, Value]]) -> None:
        for seat, given in zip(state.seats, traits, strict=False):
            for trait in self.traits:
                if trait.name in seat.fields:
                    setattr(seat, trait.name, given.get(trait.name, trait.default))
        self.lay_traits(state, traits)
