#!/bin/sh
set -eu
data=${DATA:-/tmp}
address=${ADDRESS:-0.0.0.0}
prefix=$(dirname "$(dirname "$(command -v "${PROGRAM:-start-rabbitmq}")")")

# In Erlang's own format, which saves translating it at each start.
cat >"$data/rabbitmq.config" <<END
[{rabbit, [{loopback_users, []}, {collect_statistics_interval, 100}, {log, [{console, [{level, warning}]}]},
           {tcp_listeners, [{"$address", ${PORT:-5672}}]}, {disk_free_limit, 0}]},
 {rabbitmq_management, [{tcp_config, [{ip, "$address"}, {port, ${MANAGEMENT_PORT:-15672}}]}]},
 {rabbitmq_management_agent, [{disable_metrics_collector, true}]}].
END
echo '[rabbitmq_management].' >"$data/plugins"
export HOME="$data" PATH="$prefix/lib/erlang/bin:$PATH" RABBITMQ_NODENAME=rabbit@localhost RABBITMQ_LOGS=- \
  RABBITMQ_CONFIG_FILE="$data/rabbitmq.config" RABBITMQ_ENABLED_PLUGINS_FILE="$data/plugins" \
  RABBITMQ_MNESIA_BASE="$data/rabbitmq" RABBITMQ_LOG_BASE="$data/log" ERL_EPMD_ADDRESS=127.0.0.1
# One scheduler that never spins, as it shares the cores with the job.
export RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none +Q 4096 +P 65536 \
  -kernel inet_dist_use_interface {127,0,0,1}"
exec "$prefix/lib/rabbitmq/sbin/rabbitmq-server"
