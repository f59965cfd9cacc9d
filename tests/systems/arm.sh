#!/usr/bin/env bash
# Python and wheels for Linux on 64-bit ARM, under qemu.
source "$(dirname "$0")/common.sh"
libraries=/usr/aarch64-linux-gnu
needs qemu-aarch64 "On Debian: apt install qemu-user"
needs $libraries/lib/ld-linux-aarch64.so.1 "On Debian: apt install libc6-arm64-cross"

conda_python linux-aarch64 3.13
# Python takes this script for itself, so the processes that it starts are emulated too.
python=$home/python/bin/emulated-python
cat >"$python" <<END
#!/bin/sh
exec qemu-aarch64 -cpu neoverse-n1 -L $libraries -0 "$python" "$home/python/bin/python" "\$@"
END
chmod +x "$python"

installing "$python" -m pip install --quiet --no-compile --editable . pytest hypothesis
exec "$python" -m pytest "$@"
