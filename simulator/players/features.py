"""Writes what a view's accessors return into a row of numbers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..core.primitives.generating import TEXT

SEAT = "seat"  # the axis that counts on from the seat that looks


class Feature(NamedTuple):
    """One number for each combination of its axes."""

    read: str | Callable[..., Any]  # an accessor of the view, or a function of the view
    axes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.read if isinstance(self.read, str) else self.read.__name__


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
    return [*lines, f"{' ' * len(numbers)}row[at] = _stored({value}); at += 1"]


def writer_of(features: Sequence[Feature], stored: Callable[[Any], Any]) -> Callable[[Any, Any, Any], int]:
    """Takes a view, each axis's start and stop, and a row, and says how much of that it has filled.

    So no rule option compiles it again. Compiled code cannot loop over functions, so loops are written out.
    """
    lines, axes = ["at = 0"], 0
    for feature in features:
        lines += _lines(feature, axes)
        axes += len(feature.axes)
    names: dict[str, Any] = {one.name: one.read for one in features if callable(one.read)}
    text = "\n ".join(["def write_features(view, bounds, row):", *lines, "return at"]).encode()
    exec(text, names := names | {"__name__": __name__, TEXT: text, "_stored": stored})
    return names["write_features"]  # type: ignore[no-any-return]
