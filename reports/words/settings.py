"""Settings in the game's own words. Every phrase is a noun phrase, which can follow `with`."""

import re
from collections.abc import Iterator, Mapping, Sequence

from reports.model import Value, Vocabulary
from reports.words import text

Chosen = Mapping[str, Value]  # keys are options, `players`, `LABEL.param` or a bare trait


def _split(words: Vocabulary, key: str) -> tuple[str, str, Mapping[str, str]]:
    """Whose setting it is, its name and its phrases."""
    owner, _, name = key.rpartition(".")
    # A strategy's parameter may share its name with a rule, and mean something else.
    is_known = not owner or name in words.traits
    return owner, name, words.phrases.get(name, {}) if is_known else {}


def title(words: Vocabulary, key: str) -> str:
    """What a setting is called, for an axis or a column: `cards in a stock`."""
    owner, name, phrases = _split(words, key)
    return text.joined(phrases.get("title") or name.replace("_", " "), owner, by=" for ")


def bare(value: Value) -> str:
    """A value that stands under its title."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return text.value(value)[1:-1].replace(",", ", ").replace("..", " to ") or "none"
    return text.value(value).replace("_", " ")


def phrase(words: Vocabulary, key: str, value: Value) -> str:
    """`30-card stocks`, or `“wild from” at 5` for an option that has no phrases."""
    owner, name, phrases = _split(words, key)
    if isinstance(value, int | float) and value < 0 and "-" in phrases:
        pattern, value = phrases["-"], -value
    else:
        pattern = phrases.get(text.value(value)) or phrases.get("", "")
    if not pattern:
        state = f"at {bare(value)}" if not isinstance(value, bool) else "on" if value else "off"
        return text.joined(f"“{name.replace('_', ' ')}” {state}", owner, by=" for ")
    if isinstance(value, int | float):
        pattern = pattern.replace("{%}", f"{100 * value:g}%")
    filled = pattern.replace("{}", bare(value)).replace("(s)", "" if value == 1 else "s")
    return text.joined(re.sub(r"^a (?=(8\d?|11|18)\b)", "an ", filled), owner, by=" for ")


def _phrases(words: Vocabulary, chosen: Chosen) -> Iterator[str]:
    grid = list(words.grid_axes) if words.grid_axes and set(words.grid_axes) <= set(chosen) else []
    for key, value in chosen.items():
        if key not in grid:
            yield phrase(words, key, value)
        elif key == grid[0]:
            yield f"{'×'.join(bare(chosen[axis]) for axis in grid)} grids"


def said(words: Vocabulary, chosen: Chosen) -> str:
    """For a sentence: `2×3 grids and 4 players`."""
    return text.listed(_phrases(words, chosen))


def label(words: Vocabulary, chosen: Chosen) -> str:
    """For a row or a legend: `2×3 grids, 4 players`."""
    return ", ".join(_phrases(words, chosen))


def either(words: Vocabulary, key: str, values: Sequence[Value]) -> str:
    """`2, 3 or 4 players`."""
    *others, last = (phrase(words, key, value) for value in values)
    noun = last.removeprefix(bare(values[-1]))
    if noun.startswith(" ") and others == [bare(value) + noun for value in values[:-1]]:
        others = [bare(value) for value in values[:-1]]
    return text.joined(", ".join(others), last, by=" or ")


def change(words: Vocabulary, before: Chosen, after: Chosen) -> str:
    """`15-card stocks instead of 30`. A switch implies what it replaces. Empty if nothing differs."""
    moved = [key for key, value in after.items() if before.get(key) != value]
    if words.grid_axes and set(words.grid_axes) & set(moved):
        moved += [axis for axis in words.grid_axes if axis in after and axis not in moved]
    old = {key: before[key] for key in moved if key in before and not isinstance(before[key], bool)}
    switches = [key for key in moved if key not in old]
    now, was = said(words, {key: after[key] for key in old}), said(words, old)
    if len(old) == 1:
        ((key, value),) = old.items()
        if isinstance(value, int | float) and was.replace(bare(value), bare(after[key]), 1) == now:
            was = text.joined(bare(value), key.rpartition(".")[0], by=" for ")
        if "." in key:  # whose it is need be said only once
            now = now.removesuffix(f" for {key.rpartition('.')[0]}")
    swapped = text.joined(now, was, by=" instead of ")
    return text.joined(said(words, {key: after[key] for key in switches}), swapped, by=", and ")
