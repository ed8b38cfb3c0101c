# shellcheck shell=bash
# The guest's side of test_guest.py. CPU 2 is isolated.

as_nobody_with() { setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps "+$1" --ambient-caps "+$1" "${@:2}"; }
metric() { wget -qO- 127.0.0.1:15754/metrics 2>/dev/null | sed -n "s/^mitigation_profiler_$1 //p"; }
capabilities_of() { sed -n 's/^CapPrm:\t\(.*\)/"\1"/p' "$(grep -l "^Name:.$1" /proc/[0-9]*/status 2>/dev/null)"; }
set_cpu_1() { echo "$1" >/sys/devices/system/cpu/cpu1/online; }

# The CPUs that have a sampling timer, once those are the two that should.
sampled_cpus() {
  for _ in {1..100}; do
    cpus=$(awk '/^cpu:/ {cpu = $2} /perf_swevent_hrtimer/ {print cpu}' /proc/timer_list | uniq | paste -sd,)
    if [[ $cpus == 0,1 ]]; then break; fi
    sleep 1
  done
  echo "[$cpus]"
}

# Prints the coverage once it is no longer $1.
next_coverage() {
  for _ in {1..100}; do
    coverage=$(metric coverage_ratio)
    if [[ $coverage && $coverage != "$1" ]]; then break; fi
    sleep 1
  done
  echo "$coverage"
}

mitigation_exporter measure --format json --output /tmp/report -- syscall_mix work 0 50000
result calls </tmp/report
as_nobody_with perfmon mitigation_exporter check --format json --duration 1ms --no-collector.postgres | result only_perfmon

# The kernel then pauses the sampling at each sample, until its next tick.
limit=/proc/sys/kernel/perf_event_max_sample_rate
usual_limit=$(<$limit)
mitigation_exporter measure --format json --output /tmp/report -- sh -c "echo 1 >$limit; syscall_mix work 0 50000"
result throttled </tmp/report
echo "$usual_limit" >$limit

as_nobody_with sys_admin mitigation_exporter --no-collector.postgres --storage.path /tmp/history --compare.before 1m &
first=$(next_coverage none)
result at_start <<<"$first"
capabilities_of mitigation_expo | result exporter_capabilities
capabilities_of mitigation_prof | result profiler_capabilities
sampled_cpus | result sampled
set_cpu_1 0
second=$(next_coverage "$first")
result offline <<<"$second"
set_cpu_1 1
next_coverage "$second" | result back

# Too quick for the list of online CPUs to show it, and yet it kills the event.
set_cpu_1 0
set_cpu_1 1
sampled_cpus | result sampled_after_bounce

intervals() { mitigation_exporter history export --storage.path /tmp/history | grep -c '^\['; }
# set_clock UNIX_TIME COUNT: and waits for that many more intervals.
set_clock() {
  date -s "@$1" >/dev/null
  local wanted=$(($(intervals) + $2))
  while (($(intervals) < wanted)); do sleep 1; done
}
now=$(date +%s)
set_clock 1000 2
set_clock 4070908800 2
set_clock $((now + 60)) 6
mitigation_exporter history export --storage.path /tmp/history | result jumped_export
mitigation_exporter epochs --format json --storage.path /tmp/history | result jumped_epochs
