#!/bin/sh
# Stands in for msopgen, op_build and opc.
exec "$(dirname "$(readlink -f "$0")")/../opwright/bin/opwright" tool "$(basename "$0")" "$@"
