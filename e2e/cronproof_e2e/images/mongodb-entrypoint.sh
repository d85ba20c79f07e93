#!/bin/sh
# Transactions and retryable writes need a replica set.
set -eu
data=${DATA:-/tmp}

mkdir -p "$data/mongodb"
exec mongod --dbpath="$data/mongodb" --bind_ip="${ADDRESS:-0.0.0.0}" --nounixsocket --quiet \
  --replSet=rs0 --oplogSize=50 --wiredTigerCacheSizeGB=0.25 \
  --setParameter=diagnosticDataCollectionEnabled=false --setParameter=ttlMonitorEnabled=false "$@"
