#!/usr/bin/env bash
# Runs one of the two samples, and leaves its graph's dump in the current folder.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

case "$*" in
  "-t sample_and_run_python") script=make_add_graph.py ;;
  "-t sample_and_run_python_custom_allocator") script=make_add_graph_custom_allocator.py ;;
  *)
    echo "usage: bash run_sample.sh -t sample_and_run_python[_custom_allocator]" >&2
    exit 2
    ;;
esac

opwright run -- "${OPWRIGHT_PYTHON:-python3}" -B "$here/src/$script"
echo "[Success] sample execution successful, pbtxt dump generated in current directory." \
  "The file starts with ge_onnx_ and can be opened in netron for display"
