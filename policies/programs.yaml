# What is known of common programs. Lists are words, separated by spaces.
# validator/tests/test_facts.py holds `not-in-busybox`, and the options of curl, wget, apt-get, kubectl, PostgreSQL's
# clients and most GNU tools, to the real programs. The other options are from each program's help or source, but
# for MySQL's, on which no error rests. The lists only say what a program is for.

# They call other machines, and listen on no port.
clients: aws az curl gcloud gsutil helm kubectl mariadb mariadb-dump mc mongodump mongorestore mongosh mysql mysqladmin mysqldump oc pg_basebackup pg_dump pg_dumpall pg_isready pg_restore psql rclone redis-cli reindexdb restic s3cmd vacuumdb wget
# They need no network.
local: awk base64 basename bc bzip2 cat cd chmod chown cmp cp cut date df diff dirname du echo envsubst exit export expr false find grep gunzip gzip head hostname id jq ls md5sum mkdir mktemp mv numfmt paste pigz printf pwd read readlink realpath rm rmdir sed seq set sha256sum sleep sort stat sync tac tail tar tee test touch tr trap true umask uname uniq unzip wait wc whoami xz zip zstd . [
# What else a shell does itself.
built-in: ': break command continue local return shift unset'
# They ask whether a program is there.
lookups: command hash type which
# They pick from their input, or reshape it.
filters: awk column cut egrep grep head jq sed sort tail tr uniq wc yq
# They serve until they are stopped.
servers: httpd-foreground memcached mongod mysqld postgres redis-server supercronic
# They leave `*` to the shell.
globbing: cat chmod chown cp du gunzip gzip ls mv rm
# They write a copy of a database.
dumps: mariadb-dump mongodump mysqldump pg_dump pg_dumpall
# They take data to where it is kept, so a failure that goes unreported loses it.
transfers: mongorestore pg_basebackup pg_restore rsync scp
# The same, with these subcommands. They are from aws-cli's customizations/s3/subcommands.py, the reference of
# `gcloud storage`, gsutil's gslib/commands and s3cmd's table of commands, and from the others' help.
uploaders:
  aws: cp mv sync
  gcloud: cp mv rsync
  gsutil: cp mv rsync
  mc: cp mirror mv pipe
  rclone: copy copyto move rcat sync
  restic: backup copy restore
  s3cmd: cp mv put sync
# They reshape text or make ready for the work, so their failure alone is reported under `strict` only.
preparations: awk base64 cat chmod chown cut grep head jq ln mkdir pip pip3 sed sha256sum sort ssh-add ssh-keyscan tail tee touch tr uniq unzip wait wc which yq
# Subcommands of any program that do the same.
preparing: alias auth config configure init install login mkdir unlock
# Subcommands that change nothing, so that where their output only goes to the log they are no work.
showing: describe get list ls lsf snapshots status top version whoami
# The options that take a value. One that ends in ? takes it only if it is attached.
valued:
  apt apt-get: -o -t -c --option
  curl: >-
    -A -b -c -C -d -D -e -E -F -H -K -m -o -P -Q -r -t -T -u -U -w -x -X -y -Y -z --cacert --cert --config
    --connect-timeout --connect-to --cookie --data --data-binary --data-raw --data-urlencode --dump-header --form
    --header --json --key --max-time --oauth2-bearer --output --proxy --referer --request --resolve --retry
    --retry-delay --unix-socket --upload-file --user --user-agent --write-out
  wget: -O -o -a -P -T -t -U -e -i -w --header --post-data --post-file --output-document --user --password
  kubectl oc: >-
    -n --namespace -l --selector -o --output -c --container -p --patch --type --field-selector --replicas
    --timeout --request-timeout --grace-period --sort-by --for --from --image --tail --since --template
    --cache-dir --from-file --from-literal -f --filename -k --subresource -v -s -L --docker-server
    --docker-username --docker-password --docker-email --cert --key
  psql: -c -d -f -F -h -L -o -p -P -R -T -U -v --command --dbname --file --host --port --set --username
  pg_dump pg_dumpall pg_restore pg_isready pg_basebackup vacuumdb reindexdb: >-
    -d -f -F -h -j -n -N -p -t -T -U -Z --dbname --file --format --host --port --username
  mysql mysqldump mysqladmin mysqlcheck mariadb mariadb-dump: -D -h -P -S -u -p? --host --port --user --result-file
  aws: >-
    --endpoint-url --region --profile --exclude --include --acl --storage-class --content-type --metadata
    --sse-kms-key-id --expected-size
  mkdir: -m --mode
  mktemp: -p
  touch: -d -r -t --date --reference
  cp mv: -t -S --target-directory
  tar: -f -C -T -X --file --directory --exclude
  date: -d -D -r -s -I? --date
  grep: -e -f -m -A -B -C
  sed: -e -f -l -i? --expression --file
  xargs: -a -d -E -I -L -n -P -s
  tail: -n -c -s --pid
  crond cron: -l -L -c
# A program, and the subcommand with which it installs packages for the whole system.
installers:
  apk: add update upgrade
  apt: install update upgrade
  apt-get: install update upgrade
  dnf: install update
  microdnf: install update
  yum: install update
# Alpine's packages that depend on libraries alone, going by their APKBUILD files in alpinelinux/aports.
plain-packages: bash ca-certificates curl jq tzdata
# The capability that a program needs.
capabilities:
  chown: CHOWN
  chroot: SYS_CHROOT
  gosu: SETUID
  mount: SYS_ADMIN
  nsenter: SYS_ADMIN
  runuser: SETUID
  su: SETUID
  su-exec: SETUID
# The option whose value is a file or folder that the program writes.
outputs:
  curl: -o --output
  mongodump: -o --out --archive
  mysqldump: -r --result-file -T --tab
  pg_dump: -f --file
  pg_dumpall: -f --file
  wget: -O --output-document
# For a database's client: the options for the host and the port, and the port that it tries by default.
databases:
  - programs: psql pg_dump pg_dumpall pg_restore pg_isready pg_basebackup vacuumdb reindexdb
    host: -h --host
    port: -p --port
    default: 5432
  - programs: mysql mysqldump mysqladmin mariadb mariadb-dump
    host: -h --host
    port: -P --port
    default: 3306
  - programs: redis-cli
    host: -h
    port: -p
    default: 6379
# What GNU's program takes and BusyBox's refuses: any of `options`, with a value that starts as `value` says.
# `package` is Alpine's with GNU's program. `bsd` is the option that scripts fall back on, which BusyBox lacks too.
not-in-busybox:
  - program: date
    package: coreutils
    bsd: -v
    options: -d --date
    value: '[-+]?[0-9$][\w{}]* *(sec|min|hour|day|week|month|year)|yesterday|tomorrow|today|now|last |next '
    what: a relative date
    instead: 'date -d "@$(( $(date +%s) - 7 * 86400 ))"'
  - program: grep
    package: grep
    options: -P --perl-regexp
    what: '`-P`'
    instead: grep -E
  - program: find
    package: findutils
    options: -printf -newermt -daystart -regextype
    what: '`-printf`, `-newermt`, `-daystart` or `-regextype`'
    instead: find DIR -mtime +7 -exec stat -c '%Y %n' {} +
  - program: xargs
    package: findutils
    options: -d --delimiter
    what: '`-d`'
    instead: tr '\n' '\0' | xargs -0
