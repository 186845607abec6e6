#!/bin/bash
# run.sh [volumes]
# The first process of the cloud's system: when it ends, so does every other.
set -euo pipefail
# shellcheck source=lab/recipes/openstack/system/services.sh
. /opt/lab/services.sh

start_stores
start_apis "$@"
start_workers "$@"
await_apis
await_workers
touch /var/log/lab/ready

# Standard input closes when the scenario's process ends, and `lab down` removes the file.
timed_out=142
while [[ -e /var/log/lab/ready ]]; do read -r -t 1 || (($? == timed_out)) || break; done
