. /job/common.sh

pay_all
