"""The features of a game's observation, and the function that writes them."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from .. import games
from ..core.game import Game

SEAT = "seat"  # the axis that counts on from the seat that looks
Writer = Callable[[Any, list[int], list[int]], None]


class Feature(NamedTuple):
    """One number for each combination of its axes."""

    read: str | Callable[..., Any]  # an accessor of the view, or a function of the view
    axes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.read if isinstance(self.read, str) else self.read.__name__


CLOCK = (Feature("turn"), Feature("round"))


@cache
def declarations_of(game: Game) -> Any:
    """The module in a built-in game's folder that gives its `axes`, `FEATURES` and `ACTIONS`."""
    return import_module(f"{games.__name__}.{game.name}.learning")


def built_in_features(game: Game) -> list[Feature]:
    return [Feature(read, tuple(axes.split())) for read, axes in declarations_of(game).FEATURES.items()]


def _float_bits(value: float) -> int:
    """Structs have no 32-bit floats."""
    return np.float32(value).view(np.int32)  # type: ignore[return-value]


def _lines(feature: Feature, first_axis: int) -> list[str]:
    numbers = [f"number_{depth}" for depth in range(len(feature.axes))]
    lines = []
    for depth, (axis, number) in enumerate(zip(feature.axes, numbers, strict=True)):
        place, indent = 2 * (first_axis + depth), " " * depth
        if axis == SEAT:
            lines.append(f"{indent}for step_{depth} in range(view.me, view.me + view.players):")
            lines.append(f"{indent} {number} = step_{depth} - view.players * (step_{depth} >= view.players)")
        else:
            lines.append(f"{indent}for {number} in range(bounds[{place}], bounds[{place + 1}]):")
    if isinstance(feature.read, str):
        value = f"view.{feature.name}({', '.join(numbers)})" if numbers else f"view.{feature.name}"
    else:
        value = f"{feature.name}({', '.join(['view', *numbers])})"
    return [*lines, f"{' ' * len(numbers)}row[at] = _float_bits({value}); at += 1"]


def writer_of(features: Sequence[Feature]) -> Writer:
    """Takes a view, each axis's start and stop, and the row to fill. So no rule option compiles it again.

    Compiled code cannot loop over functions, so the loops are written out.
    """
    lines, axes = ["at = 0"], 0
    for feature in features:
        lines += _lines(feature, axes)
        axes += len(feature.axes)
    names: dict[str, Any] = {one.name: one.read for one in features if callable(one.read)}
    names |= {"__name__": __name__, "_float_bits": _float_bits}
    exec("\n ".join(["def write_features(view, bounds, row):", *lines]), names)
    return names["write_features"]  # type: ignore[no-any-return]
