"""Change a live CronJob, on the record."""
