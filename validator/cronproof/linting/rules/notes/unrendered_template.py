"""The file is a template that could not be filled in, so its CronJob was not checked and the run exits 2.

It gets this one finding instead of syntax errors. A baseline can record it.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = "lint what it renders to:\n  cronproof lint CHART_FOLDER -f values.yaml"
