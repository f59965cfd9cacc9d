#!/usr/bin/env bash
# The oldest Python and dependencies that pyproject.toml allows.
source "$(dirname "$0")/common.sh"

conda_python linux-64 3.11
python=$home/python/bin/python

install() {
    "$python" -m pip install --quiet uv pytest pytest-xdist hypothesis playwright
    "$python" -m uv pip install --quiet --python "$python" --upgrade --resolution lowest-direct --editable '.[dask,learn]'
}

installing install
exec "$python" -m pytest "$@"
