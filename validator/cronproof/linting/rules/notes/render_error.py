"""A template, a values file or a kustomization is broken, so its target cannot be deployed.

It is reported only if the target holds or feeds a CronJob. None of that target's CronJobs is checked until it
is mended.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = "mend the line; to see the whole error, run:\n  helm template CHART_FOLDER -f VALUES"
