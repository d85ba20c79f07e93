. /job/common.sh

trap 'exit 0' TERM
pay_all
