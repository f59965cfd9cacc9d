"""One file of the log: columns to Parquet bytes and back, with a checksum of the whole file.

Arrays cross to Arrow as bare buffers, because `pa.array` and `to_numpy` import pandas, which costs a small
run 0.3 s. Parquet's own checksums leave out the pages' headers and the footer, where one flipped bit can
change the table unnoticed.
"""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from reports.model import OUTCOMES

Columns = dict[str, NDArray[Any]]

_MARK = b"cardsim-crc32:"
_BLANK = b"00000000"


class DamagedFile(Exception):
    pass


def numbers(values: NDArray[Any]) -> Any:
    packed = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(packed)])


def texts(values: Iterable[str]) -> Any:
    encoded = [value.encode() for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.Array.from_buffers(
        pa.string(), len(encoded), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def _column(values: list[Any]) -> Any:
    return texts(values) if isinstance(values[0], str) else numbers(np.array(values))


def _table(arrays: Mapping[str, Any]) -> Any:
    return pa.Table.from_arrays([*arrays.values()], names=[*arrays])


def encode_rows(rows: list[dict[str, Any]]) -> bytes:
    """A small table of text, numbers and bools."""
    sink = pa.BufferOutputStream()
    pq.write_table(_table({name: _column([row[name] for row in rows]) for name in rows[0]}), sink)
    return bytes(sink.getvalue())


def to_arrow(columns: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    arrays = {name: numbers(values) for name, values in columns.items()}
    return arrays | {"outcome": pa.DictionaryArray.from_arrays(arrays["outcome"], texts(OUTCOMES))}


def _checksum(content: bytearray, run: str) -> tuple[slice, bytes]:
    """Where the checksum lies, and what it should be. It covers the run too, so a stray file fails."""
    start = content.rfind(_MARK) + len(_MARK)
    place, view = slice(start, start + len(_BLANK)), memoryview(content)
    checksum = zlib.crc32(view[place.stop :], zlib.crc32(view[:start], zlib.crc32(run.encode())))
    return place, b"%08x" % checksum


def encode(columns: Columns, run: str) -> bytearray:
    table, sink = _table(to_arrow(columns)), pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        use_dictionary=[name for name in columns if name != "deal"],
        column_encoding={"deal": "DELTA_BINARY_PACKED"},
        write_statistics=["table", "deal"],
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"checksum": _MARK + _BLANK})
    content = bytearray(sink.getvalue())
    place, checksum = _checksum(content, run)
    content[place] = checksum
    return content


def _to_numpy(array: Any) -> NDArray[Any]:
    if not len(array):
        return np.zeros(0, np.int32)
    if pa.types.is_dictionary(array.type):
        codes = np.array([OUTCOMES.index(name) for name in array.dictionary.to_pylist()], np.int32)
        return codes.take(_to_numpy(array.indices))
    return np.from_dlpack(array)


def decode(stored: bytes, run: str) -> Columns:
    content = bytearray(stored)
    place, checksum = _checksum(content, run)
    if content[place] != checksum:
        raise DamagedFile
    table = pq.ParquetFile(pa.BufferReader(stored)).read(use_threads=False)
    return {name: _to_numpy(table[name].combine_chunks()) for name in table.column_names}
