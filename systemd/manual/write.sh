#!/bin/sh
# Prints the man page: the program's --help for each command, between the parts that --help does not have.
# usage: write.sh PROGRAM
set -eu
program=$1
here=$(dirname "$0")

# Takes the words of a command, and goes on to the commands under it.
describe() {
  help=$("$program" "$@" --help)
  printf '%s\n' "$help" | awk -v command="$*" -f "$here/from_help.awk"
  for name in $(printf '%s\n' "$help" | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][^ ]*\).*/\1/p'); do
    describe "$@" "$name"
  done
}

version=$("$program" --version)
day=$(date -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}" +%F)
printf '.TH MITIGATION_EXPORTER 1 %s "%s"\n' "$day" "$version"
cat "$here/start.man"
describe
cat "$here/end.man"
