# The controller looks at a CronJob about every ten seconds when it is busy, and takes longer to hand over
# to a new leader, whose lease lasts fifteen.
minStartingDeadlineSeconds: 20
# The least time that a replaced run needs between SIGTERM and SIGKILL.
minReplaceGraceSeconds: 5
# A finished Job must stay until the next run, but no less than the first and no more than the second.
minTtlSeconds: 600
sufficientTtlSeconds: 86400
# Less memory or storage than this can only be a slip in the unit.
minMemoryBytes: 1048576
# With no TTL, history limits that keep more Jobs than this let their Pods pile up.
maxJobsKeptWithoutTtl: 100
