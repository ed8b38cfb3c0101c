#!/bin/sh
# Even a purge keeps the history, which cannot be recorded again, and the user who owns it.
set -e
history=/var/lib/mitigation_exporter

if [ "$1" = remove ] && [ -z "$DPKG_ROOT" ] && [ -d /run/systemd/system ]; then
  systemctl --system daemon-reload || true
fi

if [ "$1" = purge ]; then
  if command -v deb-systemd-helper >/dev/null; then
    deb-systemd-helper purge mitigation_exporter.service >/dev/null || true
  fi
  if [ -d "$DPKG_ROOT$history" ]; then echo "The history in $history is kept. Delete it if you have no use for it."; fi
fi
