# Pairs of jobs, most of them written after a public report of doubled or lost work (model-labelled).
# None has `reset` or `observe`. Each script runs after `common`, and /data is a claim.
common: |
  set -eu
  trap 'exit 143' TERM
  day=$(date -u -d "@$((${JOB_NAME##*-} * 60))" +%F)
  sql() { psql -XAtq -h database -c "$1"; }
  cache() { redis-cli -e -h cache "$@"; }
  post() { wget -qO /dev/null --post-data "$1" --header "Key: ${2:-}" http://api.example.com/send; }

pairs:
  checkpoint-past-unfinished:
    report: https://github.com/robinhood/faust/issues/682
    caught: [reorder, was held while later calls went ahead]
    sql: CREATE TABLE progress AS SELECT 0 AS done
    broken: |
      done=$(sql "TABLE progress"); workers=
      for n in $(seq $((done + 1)) 2); do
        (post "item=$n" "$n"; sql "UPDATE progress SET done = greatest(done, $n)") & workers="$workers $!"
      done
      for worker in $workers; do wait "$worker"; done
    sound: |
      done=$(sql "TABLE progress"); workers=
      for n in $(seq $((done + 1)) 2); do post "item=$n" "$n" & workers="$workers $!"; done
      for worker in $workers; do wait "$worker"; done
      sql "UPDATE progress SET done = 2"

  offset-before-rows:
    report: https://github.com/ClickHouse/ClickHouse/issues/111722
    caught: [sigkill, missing]
    sql: CREATE TABLE lines (id serial, line text UNIQUE, loaded timestamptz DEFAULT now())
    files: seq 3 > /data/log; echo 0 > /data/offset
    broken: |
      rows=$(tail -n +$(($(cat /data/offset) + 1)) /data/log | tr '\n' ' ')
      draft=$(mktemp /data/offset.XXXXXX); echo 3 > "$draft"; mv "$draft" /data/offset
      sql "INSERT INTO lines (line) SELECT string_to_table(trim('$rows'), ' ') ON CONFLICT DO NOTHING"
    sound: |
      rows=$(tail -n +$(($(cat /data/offset) + 1)) /data/log | tr '\n' ' ')
      sql "INSERT INTO lines (line) SELECT string_to_table(trim('$rows'), ' ') ON CONFLICT DO NOTHING"
      draft=$(mktemp /data/offset.XXXXXX); echo 3 > "$draft"; mv "$draft" /data/offset

  total-and-watermark-apart:
    report: https://github.com/forecast-bio/crosslink/issues/310
    caught: [sigkill, /data/mark]
    files: echo 0 > /data/total; echo 0 > /data/mark; echo 0 0 > /data/state
    broken: |
      put() { draft=$(mktemp /data/.XXXXXX); echo "$2" > "$draft"; mv "$draft" "/data/$1"; }
      total=$(cat /data/total); mark=$(cat /data/mark)
      put total $((total + (3 - mark) * 100)); put mark 3
    sound: |
      put() { draft=$(mktemp /data/.XXXXXX); echo "$2" > "$draft"; mv "$draft" "/data/$1"; }
      read -r total mark < /data/state
      put state "$((total + (3 - mark) * 100)) 3"

  rotation-after-a-full-disk:
    report: https://github.com/wp-media/backwpup/issues/118
    caught: [disk-full, it exited with 0]
    files: seq 9 | gzip > /data/old.gz
    broken: |
      seq 99 | gzip > "/data/$day.gz" || echo "the backup has failed"
      rm -f /data/old.gz
    sound: |
      draft=$(mktemp /data/.part.XXXXXX); seq 99 | gzip > "$draft"; mv "$draft" "/data/$day.gz"
      rm -f /data/old.gz

  empty-backups-count:
    report: https://github.com/MythTV/mythtv/issues/1185
    caught: [sigkill, /data/2001]
    files: echo a > /data/2000.sql; echo b > /data/2001.sql
    broken: |
      [ -n "$(find /data -name "$day-*" -size +0)" ] || seq 9 > "/data/$day-$(cat /proc/sys/kernel/random/uuid).sql"
      ls /data/*.sql | head -n -2 | xargs -r rm -f
    sound: |
      draft=$(mktemp /data/.part.XXXXXX); seq 9 > "$draft"; mv "$draft" "/data/$day.sql"
      ls /data/*.sql | head -n -2 | xargs -r rm -f

  popped-and-killed:
    report: https://github.com/sidekiq/sidekiq/issues/6829
    caught: [sigkill, after `LPOP]
    redis: RPUSH jobs a b
    broken: |
      while job=$(cache LPOP jobs) || exit 1; [ -n "$job" ]; do post "job=$job" "$job"; done
    sound: |
      while job=$(cache LINDEX jobs 0) || exit 1; [ -n "$job" ]; do
        post "job=$job" "$job"; cache LREM jobs 1 "$job"
      done

  stale-lock-file:
    report: https://github.com/jobbyphp/jobby/issues/25
    caught: [sigkill, it was retried]
    files: "true"
    broken: |
      mkdir /data/running || exit 0
      trap 'rmdir /data/running' EXIT
      post "report=$day" "$day"
    sound: |
      post "report=$day" "$day"

  rows-stay-claimed:
    report: https://github.com/collectiveidea/delayed_job/issues/399
    caught: [sigkill, taken_by]
    sql: CREATE TABLE jobs AS SELECT n AS id, NULL::text AS taken_by FROM generate_series(1, 2) n
    broken: |
      jobs=$(sql "UPDATE jobs SET taken_by = '$HOSTNAME' WHERE taken_by IS NULL RETURNING id")
      for job in $jobs; do post "job=$job" "$job"; sql "DELETE FROM jobs WHERE id = $job"; done
    sound: |
      jobs=$(sql "UPDATE jobs SET taken_by = '$HOSTNAME' RETURNING id")
      for job in $jobs; do post "job=$job" "$job"; sql "DELETE FROM jobs WHERE id = $job"; done

  any-error-marks-it-failed:
    report: https://github.com/solana-foundation/solana-developer-platform/pull/398
    caught: [refused-call, doubled]
    sql: CREATE TABLE plans AS SELECT 7 AS id, 1 AS attempt, false AS paid
    broken: |
      attempt=$(sql "SELECT attempt FROM plans WHERE NOT paid"); [ -n "$attempt" ] || exit 0
      post plan=7 "7-$attempt" && sql "UPDATE plans SET paid = true" ||
        { sql "UPDATE plans SET attempt = attempt + 1"; exit 1; }
    sound: |
      attempt=$(sql "SELECT attempt FROM plans WHERE NOT paid"); [ -n "$attempt" ] || exit 0
      post plan=7 "7-$attempt"; sql "UPDATE plans SET paid = true"

  send-all-then-delete:
    report: https://github.com/nextcloud/activity/issues/1884
    caught: [overlap, doubled]
    sql: CREATE TABLE outbox AS SELECT unnest(ARRAY['ann', 'bob']) AS name
    broken: |
      names=$(sql "TABLE outbox")
      for name in $names; do post "to=$name&at=$(date +%s)"; done
      sql "DELETE FROM outbox"
    sound: |
      names=$(sql "TABLE outbox")
      for name in $names; do post "to=$name" "$name-$day"; done
      sql "DELETE FROM outbox"

  # These follow no report. Each goes wrong in something that is no row, value or content.
  renewal-extended-twice:
    caught: [sigkill, unexpected]
    sql: CREATE TABLE plans AS SELECT 7 AS id, now() - interval '1 day' AS until; CREATE TABLE payments AS SELECT 1 AS id, 7 AS plan, false AS applied
    broken: |
      sql "UPDATE plans SET until = greatest(until, now()) + interval '1 month' WHERE id IN (SELECT plan FROM payments WHERE NOT applied)"
      sql "UPDATE payments SET applied = true"
    sound: |
      sql "WITH paid AS (UPDATE payments SET applied = true WHERE NOT applied RETURNING plan)
        UPDATE plans SET until = greatest(until, now()) + interval '1 month' WHERE id IN (TABLE paid)"

  partition-never-attached:
    caught: [sigkill, part of events]
    sql: CREATE TABLE events (n int) PARTITION BY RANGE (n)
    broken: |
      found=$(sql "SELECT to_regclass('events_next')"); [ -z "$found" ] || exit 0
      sql "CREATE TABLE events_next (LIKE events)"
      sql "ALTER TABLE events ATTACH PARTITION events_next FOR VALUES FROM (10) TO (20)"
    sound: |
      found=$(sql "SELECT to_regclass('events_next')"); [ -z "$found" ] || exit 0
      sql "CREATE TABLE events_next (LIKE events);
        ALTER TABLE events ATTACH PARTITION events_next FOR VALUES FROM (10) TO (20)"

  expiry-never-set:
    caught: [sigkill, expires=yes]
    redis: SET card:7 4242
    broken: |
      left=$(cache EXISTS card:7); [ "$left" = 1 ] || exit 0
      cache RENAME card:7 closed:7
      cache EXPIRE closed:7 86400
    sound: |
      cache EVAL "if redis.call('EXISTS', KEYS[1]) == 1 then
        redis.call('RENAME', KEYS[1], KEYS[2]); redis.call('EXPIRE', KEYS[2], 86400) end" 2 card:7 closed:7

  published-twice:
    caught: [sigkill, (published) payouts]
    redis: SADD due ann
    broken: |
      names=$(cache SMEMBERS due)
      for name in $names; do cache PUBLISH payouts "$name"; cache SREM due "$name"; done
    sound: |
      cache EVAL "for _, name in ipairs(redis.call('SMEMBERS', KEYS[1])) do
        redis.call('PUBLISH', 'payouts', name); redis.call('SREM', KEYS[1], name) end" 1 due

  unreadable-export:
    caught: [sigkill, access=private]
    files: "true"
    broken: |
      [ ! -e /data/export.csv ] || exit 0
      draft=$(mktemp /data/.XXXXXX); seq 3 > "$draft"; mv "$draft" /data/export.csv; chmod 644 /data/export.csv
    sound: |
      [ ! -e /data/export.csv ] || exit 0
      draft=$(mktemp /data/.XXXXXX); seq 3 > "$draft"; chmod 644 "$draft"; mv "$draft" /data/export.csv
