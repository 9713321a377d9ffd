#!/bin/sh
# Stands in for bisheng and ccec.
exec "$(dirname "$(readlink -f "$0")")/../opwright/bin/opwright" cc "$@"
