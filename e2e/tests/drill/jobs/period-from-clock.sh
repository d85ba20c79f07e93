. /job/common.sh

day=$(date -u +%F)
pay_all
