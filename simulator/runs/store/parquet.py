"""Writes the log's columns as Parquet, which Arrow reads back.

Arrow's own writer hashes every value, even of a column that never changes, and so takes longer than a short
game does. The numbered fields are those of `parquet.thrift`, in the format's specification.
"""

import base64
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reports.model import OUTCOMES

_MAGIC = b"PAR1"
_TYPES, _TEXT = {"int32": 1, "int64": 2, "float64": 5}, 6
_PLAIN, _RUNS, _DELTAS, _DICTIONARY = 0, 3, 5, 8  # encodings
_DATA_PAGE, _DICTIONARY_PAGE = 0, 2
_OPTIONAL, _ZSTD = 1, 6
_MOST_WORDS = 1 << 16  # in a dictionary
_BLOCK = 128  # deltas

_Page = tuple[int, int, int, bytes]  # its kind, its encoding, how many values it has, and their bytes


class _Long(int):
    """Thrift's i64. Other whole numbers are i32."""


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _thrift(value: Any) -> bytes:
    """In the compact protocol. A struct is a dict of its fields, and no number is below 0."""
    kinds = {int: 5, _Long: 6, bytes: 8, list: 9, dict: 12}
    if isinstance(value, int):
        return _varint(2 * value)
    if isinstance(value, bytes):
        return _varint(len(value)) + value
    if isinstance(value, list):
        head = bytes([min(len(value), 15) << 4 | kinds[type(value[0]) if value else dict]])
        return head + _varint(len(value)) * (len(value) >= 15) + b"".join(map(_thrift, value))
    heads = (bytes([field - last << 4 | kinds[type(value[field])]]) for last, field in pairwise([0, *value]))
    return b"".join(head + _thrift(one) for head, one in zip(heads, value.values(), strict=True)) + b"\0"


def _coded(words: bytes, size: int, codes: NDArray[Any]) -> Iterator[_Page]:
    """A dictionary of `size` words, and each value's place in it. Whole shares of a byte pack quickly."""
    yield _DICTIONARY_PAGE, _PLAIN, size, words
    width = next(bits for bits in (1, 2, 4, 8, 16) if size <= 1 << bits)
    padded: NDArray[Any] = np.zeros(-(-len(codes) // 8) * 8, np.uint8 if width <= 8 else np.uint16)
    padded[: len(codes)] = codes
    packed = np.packbits(padded, bitorder="little") if width == 1 else padded
    for bits in {2: (2, 4), 4: (4,)}.get(width, ()):
        pairs = packed.view(np.uint16)
        packed = (pairs | pairs >> 8 - bits).astype(np.uint8)
    head = bytes([width]) + _varint(len(padded) // 8 << 1 | 1)
    yield _DATA_PAGE, _DICTIONARY, len(codes), head + packed.tobytes()


def _number_pages(values: NDArray[Any]) -> Iterable[_Page]:
    count, bits = len(values), values.view(f"i{values.itemsize}")
    if bits[0] == bits[-1] and bits.min() == bits.max():
        one_run = b"\1" + _varint(count << 1) + b"\0"
        return (_DICTIONARY_PAGE, _PLAIN, 1, values[:1].tobytes()), (_DATA_PAGE, _DICTIONARY, count, one_run)
    low, high = values.min().item(), values.max().item()
    if -(2**31) < low <= high < min(2**31, low + count, low + _MOST_WORDS):
        whole = values.astype(np.int32, copy=False)
        if values.dtype.kind == "i" or np.array_equal(whole.astype(values.dtype).view(bits.dtype), bits):
            every = np.arange(low, high + 1, dtype=values.dtype)
            return _coded(every.tobytes(), len(every), whole - int(low))
    words = np.sort(bits)
    words = words[np.append(True, words[1:] != words[:-1])]
    if len(words) > _MOST_WORDS:
        return [(_DATA_PAGE, _PLAIN, count, values.tobytes())]
    return _coded(words.tobytes(), len(words), words.searchsorted(bits))


def _deal_pages(deals: NDArray[np.int64]) -> Iterator[_Page]:
    """A page for each stretch, in which a bit says whether a game starts a new deal."""
    steps = np.diff(deals)
    for start, stop in pairwise([0, *(np.flatnonzero(steps.view(np.uint64) > 1) + 1).tolist(), len(deals)]):
        is_new = np.zeros(-(-(stop - start - 1) // _BLOCK) * _BLOCK, bool)
        is_new[: stop - start - 1] = steps[start : stop - 1]
        bits = np.packbits(is_new, bitorder="little").reshape(-1, _BLOCK // 8)
        blocks = np.hstack([np.full((len(bits), 2), (0, 1), np.uint8), bits])  # the least step, and the width
        head = b"".join(map(_varint, (_BLOCK, 1, stop - start, 2 * int(deals[start]))))
        yield _DATA_PAGE, _DELTAS, stop - start, head + blocks.tobytes()


def _pages(name: str, values: NDArray[Any]) -> Iterable[_Page]:
    if name == "outcome":
        words = b"".join(len(word).to_bytes(4, "little") + word.encode() for word in OUTCOMES)
        return _coded(words, len(OUTCOMES), values)
    return _deal_pages(values) if name == "deal" else _number_pages(values)


def _add_column(file: bytearray, name: str, kind: int, values: NDArray[Any]) -> dict[int, Any]:
    """Gives its entry in the footer."""
    start, whole_size, encodings = len(file), 0, {_RUNS}
    offsets: dict[int, _Long] = {}
    for page, encoding, count, body in _pages(name, values):
        details = {7: {1: count, 2: encoding}}
        if page == _DATA_PAGE:
            no_nulls = _varint(count << 1) + b"\1"
            body = len(no_nulls).to_bytes(4, "little") + no_nulls + body
            details = {5: {1: count, 2: encoding, 3: _RUNS, 4: _RUNS}}
        squeezed = pa.compress(body, "zstd", asbytes=True)
        head = _thrift({1: page, 2: len(body), 3: len(squeezed), **details})
        offsets.setdefault(9 if page == _DATA_PAGE else 11, _Long(len(file)))
        encodings.add(encoding)
        file += head + squeezed
        whole_size += len(head) + len(body)
    entry: dict[int, Any] = {1: kind, 2: sorted(encodings), 3: [name.encode()], 4: _ZSTD}
    entry |= {5: _Long(len(values)), 6: _Long(whole_size), 7: _Long(len(file) - start)}
    entry |= sorted(offsets.items())
    if name in ("table", "deal"):  # so that a reader can skip the file
        entry[12] = {3: _Long(0), 5: values.max().tobytes(), 6: values.min().tobytes()}
    return {2: _Long(0), 3: entry}


def parquet_of(columns: Iterable[tuple[str, NDArray[Any]]], notes: Mapping[bytes, bytes]) -> bytearray:
    file, elements, fields, entries, rows = bytearray(_MAGIC), [], [], [], _Long(0)
    for name, values in columns:
        is_text, rows = name == "outcome", _Long(len(values))
        kind, arrow_type = _TEXT if is_text else _TYPES[values.dtype.name], pa.from_numpy_dtype(values.dtype)
        elements.append({1: kind, 3: _OPTIONAL, 4: name.encode(), **({6: 0, 10: {1: {}}} if is_text else {})})
        fields.append((name, pa.dictionary(arrow_type, pa.string()) if is_text else arrow_type))
        if rows:
            entries.append(_add_column(file, name, kind, values))
    notes = {b"ARROW:schema": base64.b64encode(pa.schema(fields).serialize()), **notes}
    footer = {
        1: 2,
        2: [{3: 0, 4: b"schema", 5: len(fields)}, *elements],
        3: rows,
        4: [{1: entries, 2: _Long(sum(entry[3][6] for entry in entries)), 3: rows}] if rows else [],
        5: [{1: key, 2: value} for key, value in notes.items()],
        6: b"cardsim version 1",
        7: [{1: {}}] * len(fields),  # each is ordered as its type is
    }
    ending = _thrift(footer)
    return file + ending + len(ending).to_bytes(4, "little") + _MAGIC
