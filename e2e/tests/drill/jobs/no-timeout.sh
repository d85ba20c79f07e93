. /job/common.sh

# A limit on connecting, and one that only the server would enforce, but none on the wait for an answer.
export PGOPTIONS="-c statement_timeout=60s" PGCONNECT_TIMEOUT=600
timeout() { shift; "$@"; }
pay_all
