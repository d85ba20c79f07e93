"""The CronJob is a patch, so only the fields that it has were checked.

A file counts as a patch if a kustomization beside or above it says so, if it has a `$patch` directive, or
if it lacks two of a schedule, a restart policy and its images.
"""

HELP = "lint the kustomization that applies it:\n  cronproof lint OVERLAY_FOLDER"
