#!/usr/bin/env bash
# Windows' Python and wheels, under wine.
source "$(dirname "$0")/common.sh"
needs wine "On Debian: apt install wine wine64"

export WINEPREFIX=$home/wine WINEDEBUG=-all LC_ALL=C.UTF-8
# wine's own C runtime lacks functions that NumPy calls. Python brings Microsoft's.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="
export WINEPATH=Z:$home/python/Library/bin
trap 'wineserver --kill || true' EXIT

# Python cannot start under wine with a file for a standard stream, so each is a pipe.
python() { true | wine "$home/python/python.exe" "$@" 2>&1 | cat; }

conda_python win-64 3.11  # later ones ask about the system in a way that wine 8 lacks
[ -d "$WINEPREFIX" ] || wine winecfg -v win10

install() {
    python -m ensurepip >/dev/null
    # Later versions of typer load a library that wine 8 lacks.
    python -m pip install --quiet --no-compile --no-warn-script-location \
        --editable '.[dask,learn]' pytest hypothesis 'typer==0.16.*'
}

installing install
python -m pytest "$@"
