"""Holds parsed JSON to a type annotation."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

_fields = cache(get_type_hints)


def shaped(value: Any, kind: Any) -> Any:
    """With its dataclasses and tuples built. It raises `TypeError` if the value has another shape."""
    if kind is Any or type(value) is kind or (kind is float and type(value) is int):
        return value
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        if type(value) in inner:
            return value
        for one in inner:
            with suppress(TypeError):
                return shaped(value, one)
    elif origin is Literal and value in inner:
        return value
    elif isinstance(value, list) and origin in (list, tuple, Sequence):
        kinds = inner if origin is tuple and ... not in inner else inner[:1] * len(value)
        if len(kinds) == len(value):
            return (tuple if origin is tuple else list)(map(shaped, value, kinds))
    elif isinstance(value, dict) and origin in (dict, Mapping):
        return {key: shaped(item, inner[1]) for key, item in value.items()}
    elif isinstance(value, dict) and (is_dataclass(kind) or is_typeddict(kind)):
        fields = {key: shaped(item, _fields(kind).get(key, Any)) for key, item in value.items()}
        if fields.keys() >= getattr(kind, "__required_keys__", set()):
            return kind(**fields)
    raise TypeError(f"not a {kind}")
