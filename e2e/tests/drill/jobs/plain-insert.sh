. /job/common.sh

pay() { sql "INSERT INTO payouts (id, day) VALUES ($1, '$day')"; }
pay_all
