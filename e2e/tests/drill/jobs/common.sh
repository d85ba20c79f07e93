# What the jobs share, all of it sound. Each broken job goes wrong in one way of its own.
set -eu
trap 'exit 143' TERM
day=$(date -u -d "@$((${JOB_NAME##*-} * 60))" +%F)

sql() { timeout "$TIMEOUT" psql -XAtq -h database.billing.svc.cluster.local -c "$1"; }
pay() {
  sql "INSERT INTO payouts VALUES ($1, '$day', '$1/$day') ON CONFLICT DO NOTHING"
  echo "paid order $1"
}
pay_all() {
  orders=$(sql "SELECT id FROM orders ORDER BY id")
  for order in $orders; do pay "$order"; done
}
