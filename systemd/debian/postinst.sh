#!/bin/sh
# Makes the user, and starts or restarts the service. One that the administrator disabled stays so.
set -e
unit=mitigation_exporter.service

case $1 in
  configure | abort-upgrade | abort-deconfigure | abort-remove) ;;
  *) exit 0 ;;
esac

systemd-sysusers ${DPKG_ROOT:+--root="$DPKG_ROOT"} mitigation_exporter.conf

# This is also true of a unit that was never installed.
if deb-systemd-helper --quiet was-enabled $unit; then
  deb-systemd-helper enable $unit >/dev/null || true
else
  deb-systemd-helper update-state $unit >/dev/null || true
fi

# A service that cannot start, as on a busy port, must not leave apt stuck.
if [ -z "$DPKG_ROOT" ] && [ -d /run/systemd/system ]; then
  systemctl --system daemon-reload || true
  deb-systemd-invoke restart $unit || true
fi
