"""Where the facts about a CronJob come from: the cluster, its stored record and Prometheus."""
