#!/usr/bin/env bash
# Runs a command with no network but its own loopback. Where the system forbids that, the command
# runs as it is, and the tests that need this skip.
set -euo pipefail
unshare --map-root-user --net ip link set lo up 2>/dev/null || exec "$@"
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
