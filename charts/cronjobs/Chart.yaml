apiVersion: v2
name: cronjobs
description: Hardened Kubernetes CronJobs, from a schedule and a command
type: application
version: 0.2.0
keywords: [cronjob, batch, schedule]
