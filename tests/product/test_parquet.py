"""The log's files hold what Arrow's own writer would have put in them."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from simulator.runs.store.log import decode, encode, to_arrow


def columns_of(count):
    rng = np.random.default_rng(count)
    steps = rng.choice([0, 1, 2, -3, 10**6], count, p=[0.5, 0.49, 0.004, 0.003, 0.003])
    columns = {
        "table": np.sort(rng.integers(0, 9, count, np.int32)),
        "deal": 10**11 + steps.cumsum(),
        "outcome": rng.integers(0, 5, count, np.int32),
        "far_apart": rng.choice([-(2**63), 0, 2**63 - 1], count),
        "large": 2**31 - 2 + rng.integers(0, 4, count),
        "whole": rng.integers(-2, 3, count).astype(float),
        "zeros": rng.choice([0.0, -0.0, 1.0], count),
        "thirds": rng.integers(-2, 3, count) / 3,
        "même": np.full(count, 0.1),
        "any": rng.normal(size=count),
    }
    for size in (1, 2, 3, 4, 5, 16, 17, 256, 257, 65_536, 65_537, 10**9):
        columns[f"of_{size}"] = rng.integers(-3, size - 3, count, np.int32)
    return columns


@pytest.mark.parametrize("count", [0, 1, 2, 7, 8, 9, 128, 129, 130, 1000, 300_001])
def test_a_file_is_read_back_bit_for_bit(count):
    columns = columns_of(count)
    content = bytes(encode(columns.items(), "run"))
    assert pq.read_table(pa.BufferReader(content)).equals(pa.table(to_arrow(columns)))
    found = decode(content, "run")
    assert {name: one.tobytes() for name, one in found.items()} == {
        name: one.tobytes() for name, one in columns.items()
    }


def test_a_folder_of_our_files_and_arrows_is_read_and_filtered_as_one(tmp_path):
    first = columns_of(500)
    second = first | {"table": first["table"] + 9}
    pq.write_table(pa.table(to_arrow(first)), tmp_path / "part-0.parquet")
    (tmp_path / "part-1.parquet").write_bytes(encode(second.items(), "run"))
    (tmp_path / "part-2.parquet").write_bytes(encode(columns_of(0).items(), "run"))
    assert len(pq.read_table(tmp_path)) == 1000
    assert len(pq.read_table(tmp_path, filters=[("table", "in", [0, 17])])) == sum(first["table"] % 8 == 0)
    known = pq.read_metadata(tmp_path / "part-1.parquet").row_group(0).column(1).statistics
    assert (known.min, known.max) == (second["deal"].min(), second["deal"].max())
