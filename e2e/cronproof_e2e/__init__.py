"""Real clusters for tests, and drills that break a CronJob on purpose."""
