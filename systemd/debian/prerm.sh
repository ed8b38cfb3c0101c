#!/bin/sh
# Stops the service for a removal. Through an upgrade it runs on, until postinst restarts it.
set -e

if [ "$1" = remove ] && [ -z "$DPKG_ROOT" ] && [ -d /run/systemd/system ]; then
  deb-systemd-invoke stop mitigation_exporter.service || true
fi
