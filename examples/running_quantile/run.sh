#!/usr/bin/env bash
# Writes out/running_quantile, and compares it with NumPy. Try --force --target cortex-m4.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

"${OPWRIGHT_PYTHON:-python3}" -B make_model.py
opwright convert --config config.yaml --plugin running_quantile.py "$@"
