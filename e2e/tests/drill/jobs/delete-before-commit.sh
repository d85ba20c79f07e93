. /job/common.sh

while true; do
  order=$(sql "DELETE FROM orders WHERE id = (SELECT min(id) FROM orders) RETURNING id")
  [ -n "$order" ] || break
  pay "$order"
done
