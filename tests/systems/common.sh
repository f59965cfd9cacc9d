# What the scripts here share. Each runs from the repository's root, and hands its arguments to pytest.
set -euo pipefail
unset PYTHONPATH

home=$(realpath -m "${SYSTEMS:-.systems}/$(basename "$0" .sh)")
export CARDSIM_CACHE=$home/machine-code

# needs COMMAND HOW-TO-GET-IT
needs() {
    command -v "$1" >/dev/null || { echo "This needs $1. $2" >&2; exit 1; }
}

# conda_python PLATFORM VERSION puts conda-forge's Python in $home/python.
conda_python() {
    [ -d "$home/python" ] && return
    needs micromamba "See https://mamba.readthedocs.io for how to install it."
    micromamba create --yes --quiet --prefix "$home/python" --platform "$1" \
        --override-channels --channel conda-forge "python=$2" pip
}

# installing COMMAND... runs it once for each checkout, pyproject.toml and script.
installing() {
    local wanted
    wanted=$(pwd; cat pyproject.toml "$0")
    [ "$(cat "$home/installed" 2>/dev/null)" = "$wanted" ] && return
    "$@"
    echo "$wanted" >"$home/installed"
}
