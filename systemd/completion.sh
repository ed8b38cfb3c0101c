# shellcheck shell=bash
# Bash completion. It reads the program's own --help, and so knows whatever flags the installed version has.

_mitigation_exporter() {
  local program=${1/#\~\//$HOME/} current=$2 previous=$3 path=() word help flags commands
  COMPREPLY=()
  # Bash makes three words of --flag=value.
  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
  if [[ $current == = ]]; then current=; fi

  help=$("$program" --help 2>/dev/null) || return
  flags=$help
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == -- ]]; then
      compopt -o default 2>/dev/null
      if [[ $previous == -- ]]; then mapfile -t COMPREPLY < <(compgen -c -- "$current"); fi
      return
    fi
    # Only a listed command is passed on, so that a Tab never runs what is being typed.
    if [[ $word =~ ^[a-z]+$ && $help == *$'\nSubcommands:'*$'\n'"  $word "* ]]; then
      path+=("$word")
      help=$("$program" "${path[@]}" --help 2>/dev/null)
      flags+=$'\n'$help
    fi
  done

  local takes_value=$'\n'"  $previous ([A-Z]+)[^"$'\n'"]*" choices='  (([a-z-]+, )*[a-z-]+ or [a-z-]+)(,|$)'
  if [[ $previous =~ ^--[a-z.-]+$ && $flags =~ $takes_value ]]; then
    if [[ ${BASH_REMATCH[1]} == FILE ]]; then
      compopt -o default 2>/dev/null
    elif [[ ${BASH_REMATCH[1]} == FOLDER ]]; then
      compopt -o dirnames 2>/dev/null
    elif [[ ${BASH_REMATCH[0]} =~ $choices ]]; then
      word=${BASH_REMATCH[1]/ or / }
      mapfile -t COMPREPLY < <(compgen -W "${word//,/}" -- "$current")
    fi
  elif [[ $current == -* ]]; then
    flags=$(sed -En 's/^  --\[no-\]([^ ]+).*/--\1 --no-\1/p; s/^  (-.,)?(--[^ ]+).*/\2/p' <<<"$flags" | sort -u)
    mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$current")
  else
    commands=$(sed -En '/^Subcommands:/,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help")
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$current")
    if [[ ${path[*]} == "history import" ]]; then compopt -o default 2>/dev/null; fi
  fi
}

complete -F _mitigation_exporter mitigation_exporter
