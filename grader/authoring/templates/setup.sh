#!/usr/bin/env bash
# Gradescope's Python may be too old, so uv finds or fetches the one that built this zip.
set -euo pipefail
source="${AUTOGRADER_ROOT:-/autograder}/source"
chmod 700 "$source"
if ! python3 -m pip --version || ! ldconfig -p | grep libseccomp; then
  apt-get update
  apt-get install -y python3-pip libseccomp2
fi
python3 -m pip install --target "$source/uv" uv
"$source/uv/bin/uv" venv --no-project --python {{ python }} "$source/venv"
"$source/uv/bin/uv" pip install --compile-bytecode --python "$source/venv" "$source"
