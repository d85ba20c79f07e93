. /job/common.sh

# Only the moment between the claim and the payout loses anything.
orders=$(sql "SELECT id FROM orders ORDER BY id")
for order in $orders; do
  claimed=$(sql "INSERT INTO claims VALUES ('$order/$day') ON CONFLICT DO NOTHING RETURNING key")
  [ -z "$claimed" ] || pay "$order"
done
