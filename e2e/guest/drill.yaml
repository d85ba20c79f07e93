# It survives a kill and a freeze, but a retry after midnight leaves a second day's file.
version: 1
cronjob: {manifest: cronjob.yaml}
images: {busybox: {builtin: busybox}}
