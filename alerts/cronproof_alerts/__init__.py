"""Watch live CronJobs and mend them: the judge, its sources, the exporter and the on-call commands."""
