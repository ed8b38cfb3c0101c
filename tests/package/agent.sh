#!/bin/bash
# Runs in the guest, on a serial line: each line is a script in base64, and is answered with its status and output.
stty raw -echo
echo AGENT READY
while read -r script; do
  bash -e -o pipefail -c "$(base64 -d <<<"$script")" </dev/null >/run/agent.out 2>&1
  echo "ANSWER $? $(base64 -w 0 /run/agent.out) END"
done
