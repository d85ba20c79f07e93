"""Lint, explain and simulate Kubernetes CronJobs."""
