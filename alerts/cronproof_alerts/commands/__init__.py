"""The subcommands that watch and mend live CronJobs."""
