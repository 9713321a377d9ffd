#!/usr/bin/env bash
# Stands in for msprof: [op [simulator]] [OPTIONS] (--application=COMMAND | COMMAND...)

[[ $1 == op ]] && shift
[[ $1 == simulator ]] && shift

application=()
while [[ $1 == -* ]]; do
  option=$1
  shift
  case $option in
    --help | -h) break ;;
    --*=*) value=${option#*=} ;;
    --) break ;;
    *) value=$1 && shift ;;
  esac
  if [[ ${option%%=*} == --application ]]; then
    # The value is one program, or else a command whose words are split at spaces.
    if [[ -f $value ]]; then application=("$value"); else read -ra application <<<"$value"; fi
  fi
done
application+=("$@")

if ((${#application[@]} == 0)); then
  echo "msprof: this is opwright's stand-in. Give it an application, and it runs that without profiling." >&2
  exit 2
fi
echo "msprof: opwright profiles nothing; running ${application[0]}" >&2
[[ ${application[0]} != */* && -x ${application[0]} ]] && application[0]=./${application[0]}
exec "${application[@]}"
