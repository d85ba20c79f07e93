"""Plays the CronJob and Job controllers over a window. Times are Unix seconds throughout."""
