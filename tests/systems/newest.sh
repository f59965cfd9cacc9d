#!/usr/bin/env bash
# The newest Python that numba supports, with the newest of every dependency.
source "$(dirname "$0")/common.sh"

conda_python linux-64 3.15
python=$home/python/bin/python
"$python" -m pip install --quiet --upgrade --upgrade-strategy eager --editable '.[dev]'
exec "$python" -m pytest "$@"
