"""Judge whether CronJobs have succeeded when they should have."""
