#!/bin/sh
# Makes the database on first start, then runs the server. Durability is traded for speed.
set -eu
data=${DATA:-/tmp}

set -- --no-defaults --user="$(id -un)" --datadir="$data/mysql" --socket="$data/mysql.sock" \
  --pid-file="$data/mysql.pid" --secure-file-priv= --skip-name-resolve --skip-log-bin --mysqlx=OFF \
  --character-set-server=utf8mb4 --collation-server=utf8mb4_0900_ai_ci --performance-schema=OFF \
  --innodb-buffer-pool-size=32M --innodb-redo-log-capacity=8M --innodb-doublewrite=OFF \
  --innodb-flush-method=nosync --innodb-flush-log-at-trx-commit=0 --innodb-use-native-aio=OFF \
  --innodb-log-writer-threads=OFF --innodb-stats-persistent=OFF \
  --mysql-native-password=ON --tls-version= \
  --auto-generate-certs=OFF --sha256-password-auto-generate-rsa-keys=OFF \
  --caching-sha2-password-auto-generate-rsa-keys=OFF --log-error-verbosity=1 "$@"

[ -d "$data/mysql" ] || mysqld "$@" --initialize-insecure
cat >"$data/users.sql" <<END
CREATE USER IF NOT EXISTS root@'%', nonroot@localhost;
GRANT ALL ON *.* TO root@'%', nonroot@localhost WITH GRANT OPTION;
END
exec mysqld "$@" --init-file="$data/users.sql"
