"""A strategy, and how the engine calls it."""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from types import FunctionType
from typing import Any, ClassVar, get_type_hints

from ..core.errors import StrategyError, match_name
from ..core.forward_model import find_binding
from ..core.game import Game
from ..core.harness import RAISED, Agent, Binding, agent_at, harness_of
from ..core.options import Option, Value
from ..core.primitives.generating import generated
from ..core.primitives.hints import Role, when_compiled
from ..core.primitives.structs import Address, Facade, address_of, caster, facade_at
from ..core.state import Move, store_move
from ..core.streams import Random, random_at
from .declarations import Memory, Params, PlainMemory, blank_memory, options_of, read_params
from .dependencies import Use, has_role, used_by
from .worlds import ask_by_pointer, clear_room, room_at, worlds_of

Decide = Callable[[Any], Move]
OPTIONAL_ARGUMENTS = ("params", "memory", "rng", "worlds")


def _find_binding(view: Facade[Any], key: int) -> Binding:
    return find_binding(agent_at(harness_of(view._state).agent), key)


def _no_worlds(room: Address) -> None:
    pass


def _distinct(strategies: Iterable["Strategy"]) -> list["Strategy"]:
    return [*{one.key: one for one in strategies}.values()]


@dataclass(frozen=True, eq=False)
class Strategy:
    game: Game
    function: Callable[..., Move]
    params: type
    memory: type
    overrides: Mapping[str, Value] = field(default_factory=dict)
    derived_from: "Strategy | None" = None

    is_python: ClassVar[bool] = False  # and never compiled

    @property
    def original(self) -> "Strategy":
        """With its default parameters. All values of them share its machine code."""
        return self.derived_from or self

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def is_ours(self) -> bool:
        return not has_role(self.function, Role.USER)

    @property
    def arguments(self) -> list[str]:
        """Those after the view."""
        return list(inspect.signature(self.function).parameters)[1:]

    @cached_property
    def looks_ahead(self) -> bool:
        return "worlds" in self.arguments

    @property
    def base(self) -> "Strategy | None":
        """One that it is given to improve on, which its code does not name."""
        return None

    @property
    def possible_bases(self) -> "list[Strategy]":
        return []

    @cached_property
    def functions(self) -> dict[FunctionType, list[Use]]:
        """Its own, and all that it uses but the simulator's."""
        return used_by([self.function])

    def _named(self) -> Iterable["Strategy"]:
        used = (use.value for uses in self.functions.values() for use in uses)
        marked = (getattr(value, "strategy", None) for value in used if isinstance(value, FunctionType))
        return (one for one in marked if isinstance(one, Strategy))

    @cached_property
    def delegates(self) -> list["Strategy"]:
        """The strategies that it hands decisions to, however indirectly."""
        return self.derived_from.delegates if self.derived_from else _distinct(self._named())

    @property
    def helpers(self) -> list["Strategy"]:
        """Its delegates, with its base and theirs."""
        bases = [one.base for one in (self, *self.delegates) if one.base]
        return _distinct([*self.delegates, *(one for base in bases for one in (base, *base.helpers))])

    @property
    def imagines(self) -> bool:
        return any(one.looks_ahead for one in (self, *self.helpers))

    @property
    def version(self) -> int:
        """A built-in's is raised when the same seed would give other games, and only then."""
        return int(self.function.__globals__.get("VERSION", 1))

    @property
    def is_built_in(self) -> bool:
        """Whether it came with its game, and so knows nothing of users' rules."""
        return self.is_ours or self.original in self.game.strategies.values()

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def options(self) -> tuple[Option, ...]:
        return options_of(self.params)

    @property
    def values(self) -> dict[str, Value]:
        return {option.name: option.default for option in self.options} | dict(self.overrides)

    def using(self, values: Mapping[str, object]) -> "Strategy":
        options = {option.name: option for option in self.options}
        given = {match_name(name, options, f"parameter of {self.name}"): values[name] for name in values}
        parsed = {name: options[name].parse(value) for name, value in given.items()}
        return replace(self, overrides={**self.overrides, **parsed}, derived_from=self.original)

    @cached_property
    def key(self) -> int:
        """Tells this strategy from others in one seat. It is the same in every process."""
        module = self.function.__module__.partition(".")[2]  # a user's file is in a package named by chance
        identity = (module, self.function.__qualname__, self.function.__code__.co_firstlineno, self.values)
        return int.from_bytes(hashlib.sha256(repr(identity).encode()).digest()[:7])

    def call_for(self, view: Any, agent: Agent, binding: Binding) -> Callable[[], Move]:
        """As plain Python. Its arguments look at the live game, so it serves for all a seat's decisions."""
        made: dict[str, Callable[[], Any]] = {
            "params": lambda: read_params(self.params, binding.params),
            "memory": lambda: PlainMemory(self.memory, binding.memory),
            "rng": lambda: random_at(address_of(agent.dice)),
            "worlds": lambda: worlds_of(self.game)(binding.room),
        }
        player = getattr(self, "player", self.function)
        call = partial(player, view, **{name: made[name]() for name in self.arguments})
        if not self.looks_ahead:
            return call
        room = room_at(binding.room)

        def call_with_empty_worlds() -> Move:
            clear_room(room)
            return call()

        return call_with_empty_worlds

    @cached_property
    def _decide_with(self) -> Callable[[Any, Binding], Move]:
        params, memory = self.params, self.memory
        params_at = caster(params, lambda address: read_params(params, address))
        memory_at = caster(memory, lambda address: PlainMemory(memory, address))
        wanted, looks_ahead = ", ".join(["view", *self.arguments]), self.looks_ahead
        worlds_at = worlds_of(self.game) if looks_ahead else _no_worlds
        names = {"function": self.function}
        pass_wanted = generated("pass_wanted", ["view", *OPTIONAL_ARGUMENTS], f"function({wanted})", names)

        def decide_with(view: Any, binding: Binding) -> Move:
            dice = random_at(address_of(agent_at(harness_of(view._state).agent).dice))
            if looks_ahead:
                clear_room(room_at(binding.room))
            params, memory = params_at(binding.params), memory_at(binding.memory)
            move: Move = pass_wanted(view, params, memory, dice, worlds_at(binding.room))
            return move

        return decide_with

    @cached_property
    def delegate(self) -> Decide:
        """The function through which another strategy hands this one a decision."""
        decide_with, key = self._decide_with, self.key
        is_built_in = has_role(self.function, Role.BUILT_IN) and self.is_built_in

        def ask_in_line(view: Any) -> Move:
            return decide_with(view, _find_binding(view, key))

        @when_compiled(ask_in_line)
        def ask(view: Any) -> Move:
            """Its machine code, if it has any. Only Python can say why that fails."""
            binding = _find_binding(view, key)
            move = ask_by_pointer(view._state, binding, Binding()) if binding.decide else None
            return ask_in_line(view) if move is None or move.kind == RAISED else move

        def decide(view: Any) -> Move:
            move = ask(view)
            if is_built_in:  # a user's rule may overrule its move
                harness = harness_of(view._state)
                store_move(harness.handed, move)
                harness.handed_before = view._state.moves_made + 1
            return move

        decide.strategy = self  # type: ignore[attr-defined]
        decide.__doc__ = self.description
        return decide

    @cached_property
    def entry(self) -> Callable[[Address], int]:
        """The function that the kernel calls, with its state's address."""
        decide_with, view_at = self._decide_with, facade_at(self.game.view_type)

        def entry(address: Address) -> int:
            view = view_at(address)
            move = decide_with(view, agent_at(harness_of(view._state).agent).bindings[0])
            store_move(view._state.move, require_move(move))
            return 1

        return entry


def require_move(move: object) -> Move:
    if not isinstance(move, Move):
        raise TypeError(f"a strategy must return a move made by a helper, but this one returned {move!r}")
    return move


def _declared_class(function: Callable[..., Move], argument: str, base: type) -> Any:
    declared = get_type_hints(function).get(argument)
    if not (isinstance(declared, type) and issubclass(declared, base)):
        raise StrategyError(
            f"Annotate `{argument}` with your own subclass of {base.__name__}, "
            f"as in `{argument}: My{base.__name__}`."
        )
    return declared


def declared_classes(game: Game, function: Callable[..., Move], arguments: Sequence[str]) -> tuple[Any, Any]:
    """Of its parameters and its memory."""
    params, memory = (
        _declared_class(function, name, base) if name in arguments else base
        for name, base in (("params", Params), ("memory", Memory))
    )
    blank_memory(memory)  # so that a faulty declaration is reported from the author's file
    for option in options_of(params):
        if any(option.name == trait.name for trait in game.traits):
            raise StrategyError(f"The parameter {option.name!r} has the name of a trait. Rename it.")
    return params, memory


def declare(game: Game, function: Callable[..., Move]) -> Strategy:
    function = getattr(function, "py_func", function)  # the author may have added @njit
    if not isinstance(function, FunctionType):
        raise StrategyError("Write @strategy above a plain function. Anything else needs jit=False.")
    arguments = list(inspect.signature(function).parameters.values())
    positional = all(argument.kind <= argument.POSITIONAL_OR_KEYWORD for argument in arguments)
    names = [argument.name for argument in arguments]
    if not (names and positional and {*names[1:]} <= {*OPTIONAL_ARGUMENTS} - {names[0]}):
        raise StrategyError(
            f"{function.__name__}() must take the view first, then any of: {', '.join(OPTIONAL_ARGUMENTS)}."
        )
    return Strategy(game, function, *declared_classes(game, function, names))


def random(view: Any, rng: Random) -> Move:
    """Makes any legal move, each as likely as the next."""
    return view.legal_move(rng.below(view.legal_move_count))  # type: ignore[no-any-return]
