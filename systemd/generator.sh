#!/bin/sh
# A systemd generator. It adds CAP_SYS_ADMIN to mitigation_exporter.service, but only on a host where CAP_PERFMON
# does not let the profiler run. systemd runs it at each boot and at each `systemctl daemon-reload`.
set -eu
drop_ins=$1/mitigation_exporter.service.d

paranoia() {
  level=$(cat /proc/sys/kernel/perf_event_paranoid)
  # At boot the settings in sysctl.d have not been applied yet.
  if [ ! -L /run/systemd/units/invocation:systemd-sysctl.service ]; then
    configured=$(/lib/systemd/systemd-sysctl --cat-config |
      sed -n -E 's/^\s*-?kernel[./]perf_event_paranoid\s*=\s*(-?[0-9]+)\s*$/\1/p' | tail -n 1)
  fi
  echo "${configured:-$level}"
}

# The systemd of RHEL 8 grants only the capabilities that it was built to know, even by number.
systemd_lacks_perfmon() {
  library=/usr/lib/systemd/libsystemd-shared-239.so
  [ -e $library ] && ! grep -qi cap_perfmon $library
}

[ -e /proc/sys/kernel/perf_event_paranoid ] || exit 0
level=$(paranoia)
if [ "$level" -gt 0 ] && [ "$(cat /proc/sys/kernel/cap_last_cap)" -lt 38 ]; then
  reason="This kernel is older than CAP_PERFMON."
elif [ "$level" -gt 0 ] && systemd_lacks_perfmon; then
  reason="This systemd is older than CAP_PERFMON, and cannot grant it."
elif [ "$level" -ge 3 ] && grep -q Debian /proc/version; then
  reason="Debian's kernels refuse CAP_PERFMON while kernel.perf_event_paranoid is 3 or more."
elif [ "$level" -ge 4 ] && grep -q Ubuntu /proc/version; then
  reason="Ubuntu's kernels refuse CAP_PERFMON while kernel.perf_event_paranoid is 4 or more."
else
  exit 0
fi

# Its name sorts before that of `systemctl edit`'s file, which can then take the capability away again.
mkdir -p "$drop_ins"
cat >"$drop_ins/10-kernel.conf" <<END
# Written by mitigation_exporter-generator. $reason
[Service]
AmbientCapabilities=CAP_SYS_ADMIN
CapabilityBoundingSet=CAP_SYS_ADMIN
END
