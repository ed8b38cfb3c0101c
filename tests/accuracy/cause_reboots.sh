# shellcheck shell=bash
# The guest's side of cause_reboots.py.

# Only processes that start after this are audited. The rules match nothing, so no record floods the console.
audit_calls() {
  auditctl -e 1 >/dev/null
  for user in {4201..4203}; do auditctl -a always,exit -F arch=b64 -S all -F "uid=$user"; done
}

list_functions() {
  echo "\"$(grep -i ' t ' /proc/kallsyms | grep -v ' __pfx_' | cut -c 20- | gzip -1 | base64)\"" | result functions
}

# progress PID...: their CPU seconds, which leave out the exporter's own, and the commands that Redis has served.
progress() {
  local seconds
  seconds=$(for pid; do cat "/proc/$pid/schedstat"; done | awk '{ sum += $1 } END { print sum / 1e9 }')
  echo "[$seconds, $(redis-cli info stats | sed -n 's/^total_commands_processed:\([0-9]*\).*/\1/p')]"
}

# record HERTZ SECONDS: serves for that long, while Redis keeps the one CPU busy.
record() {
  local exporter=(mitigation_exporter --storage.path /tmp/history --compare.before 1m)
  redis-server --save '' >/dev/null &
  local server=$!
  until redis-cli ping &>/dev/null; do sleep 0.1; done
  "${exporter[@]}" --no-collector.postgres --profiler.frequency "$1" &
  local serving=$!
  until wget -qO- 127.0.0.1:15754/status.json 2>/dev/null | tr -d ' \n' | grep -q '"profiler":{"up":true'; do sleep 2; done

  redis-benchmark -q -c 4 -n 1000000000 -d 256 -r 100 -t set &>/dev/null &
  local load=$!
  sleep 1
  progress "$server" "$load" | result start
  sleep "$(($2 - 1))"
  progress "$server" "$load" | result end
  kill "$load"
  sleep 3 # A stop may drop a last step that is very short.
  wget -qO /tmp/status 127.0.0.1:15754/status.json
  kill "$serving"
  wait "$serving"

  result status </tmp/status
  "${exporter[@]}" history export | result export
  echo "\"$(cat /sys/devices/system/clocksource/clocksource0/current_clocksource)\"" | result clocksource
}
