#!/bin/sh
# Installs the package of operators that follows this script. Made by opwright.
set -eu

usage="usage: $0 [--install-path=FOLDER] [--quiet]"
data=${OPWRIGHT_DATA_DIR:-${XDG_DATA_HOME:-${HOME:-}/.local/share}/opwright}
target=${ASCEND_OPP_PATH:-$data/opp}
chosen=
for argument; do
  case $argument in
    --install-path=*) target=${argument#*=} chosen=yes ;;
    --quiet | --force) ;;
    -h | --help) echo "$usage" && exit 0 ;;
    *) echo "$usage" >&2 && exit 2 ;;
  esac
done

mkdir -p "$target/vendors"
vendors=$(cd "$target/vendors" && pwd)
# Projects' own installers leave it read-only.
chmod u+w "$vendors"
partial=$(mktemp -d "$vendors/.partial-XXXXXX")
trap 'chmod -R u+w "$partial"; rm -rf "$partial"' EXIT
mkdir "$partial/new"
start=$(awk '/^exit 0 # the archive follows$/ { print NR + 1; exit }' "$0")
tail -n "+$start" "$0" | tar -xzf - -C "$partial/new"
name=$(ls "$partial/new")

if [ -n "$chosen" ]; then
  quoted=$(printf '%s' "$vendors/$name" | sed "s/'/'\\\\''/g")
  mkdir -p "$partial/new/$name/bin"
  cat > "$partial/new/$name/bin/set_env.bash" <<END
export ASCEND_CUSTOM_OPP_PATH='$quoted'"\${ASCEND_CUSTOM_OPP_PATH:+:\$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH='$quoted/op_api/lib'"\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
END
fi
if [ -e "$vendors/$name" ]; then mv "$vendors/$name" "$partial/old"; fi
mv "$partial/new/$name" "$vendors/$name"
# PyTorch extensions look for libcust_opapi.so in the packages that this lists.
packages=$(cd "$vendors" && ls -dt -- */ | tr -d / | paste -sd, -)
[ -n "$chosen" ] || echo "load_priority=$packages" > "$vendors/config.ini"
echo "Installed $vendors/$name"
if [ -n "$chosen" ]; then echo "To use it: source $vendors/$name/bin/set_env.bash"; fi
echo SUCCESS
exit 0 # the archive follows
