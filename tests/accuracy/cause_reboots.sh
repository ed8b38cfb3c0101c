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

progress() {
  echo "[$EPOCHREALTIME, $(redis-cli info stats | sed -n 's/^total_commands_processed:\([0-9]*\).*/\1/p')]"
}

# record HERTZ SECONDS: serves for that long, while Redis keeps the one CPU busy.
record() {
  local exporter=(mitigation_exporter --storage.path /tmp/history --compare.before 1m)
  redis-server --save '' >/dev/null &
  until redis-cli ping &>/dev/null; do sleep 0.1; done
  "${exporter[@]}" --no-collector.postgres --profiler.frequency "$1" &
  local serving=$!
  until wget -qO /dev/null 127.0.0.1:15754/healthz 2>/dev/null; do sleep 0.1; done

  redis-benchmark -q -c 4 -n 1000000000 -d 256 -r 100 -t set &>/dev/null &
  local load=$!
  sleep 1
  progress | result start
  sleep "$(($2 - 1))"
  progress | result end
  wget -qO /tmp/status 127.0.0.1:15754/status.json
  kill "$load" "$serving"
  wait "$serving"

  result status </tmp/status
  "${exporter[@]}" history export | result export
  echo "\"$(cat /sys/devices/system/clocksource/clocksource0/current_clocksource)\"" | result clocksource
}
