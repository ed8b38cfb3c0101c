# Turns the --help of `command`, which is empty for the program's own, into a part of the man page.

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  return "\\&" text
}

NR == 1 {
  if (command == "") print ".SH OPTIONS"
  else print ".SS " command "\n" escaped($0) "."
  next
}

/^Subcommands:/ {
  if (command == "") print ".SH COMMANDS"
  exit
}

/^  -h,--help/ && command != "" { next }

# A flag or an argument, its value and its default; then after two spaces or on the next line, what it does.
/^  [^ ]/ {
  sub(/^  /, "")
  gap = index($0, "  ")
  flag = gap ? substr($0, 1, gap - 1) : $0
  name = $1
  value = substr(flag, length(name) + 1)
  sub(/,/, ", ", name)
  print ".TP\n\\fB" escaped(name) "\\fR" escaped(value)
  $0 = gap ? substr($0, gap) : ""
}

/^ +[^ ]/ {
  sub(/^ +/, "")
  print escaped($0)
  next
}

/:$/ && !/^(Options|Positionals):/ {
  sub(/:$/, "")
  print ".SS " escaped($0)
}
