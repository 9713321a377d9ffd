#!/usr/bin/env bash
# Writes out/custom_noop. A second run needs --force.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
python=${OPWRIGHT_PYTHON:-python3}

"$python" -B make_model.py
"$python" -B convert.py "$@"
