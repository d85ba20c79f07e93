#!/bin/sh
# Makes the database on first start, then runs the server. TCP opens only once the database is complete.
set -eu

if [ ! -s "$PGDATA/PG_VERSION" ]; then
  initdb --no-sync --no-instructions --auth=trust --username="$POSTGRES_USER" --encoding=UTF8 --locale=C >/dev/null
  cat >>"$PGDATA/postgresql.conf" <<END
listen_addresses = '*'
unix_socket_directories = '/tmp'
shared_buffers = 32MB
fsync = off
jit = off
END
  method=trust
  [ -z "${POSTGRES_PASSWORD:-}" ] || method=scram-sha-256
  echo "host all all all $method" >>"$PGDATA/pg_hba.conf"

  sql() { psql --quiet --no-psqlrc --host=/tmp --username="$POSTGRES_USER" --set=ON_ERROR_STOP=1 "$@"; }
  pg_ctl --silent --wait --options="-c listen_addresses=''" start
  sql --dbname=postgres --set=name="$POSTGRES_DB" --set=password="${POSTGRES_PASSWORD:-}" <<'END'
SELECT format('CREATE DATABASE %I', :'name') WHERE :'name' <> 'postgres' \gexec
SELECT format('ALTER ROLE CURRENT_USER PASSWORD %L', :'password') WHERE :'password' <> '' \gexec
END
  for script in /docker-entrypoint-initdb.d/*.sql; do
    [ ! -f "$script" ] || sql --dbname="$POSTGRES_DB" --file="$script"
  done
  pg_ctl --silent --wait stop
fi

exec postgres "$@"
