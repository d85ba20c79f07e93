"""No values switch on this CronJob of a chart, so it was switched on to be checked.

A `--set` in a pipeline or a user of the chart may well switch it on. Its findings name a target that ends in
"switched on", and values that it leaves blank get stand-ins.
"""

HELP = "to check it with real values, add a file such as ci/cronjob-values.yaml; or exclude the template"
