"""A target is out of reach, and shows no sign of a CronJob.

Its chart or base is remote, it needs a plugin or a cluster, or it is a link that leaves the repository. The
same goes for values named `local` or `minikube` that fail, where other values render the chart's CronJobs.
These fold into one line of the report and pass, unless `--require-rendered` is given.
"""

HELP = "pass --fetch, or name the rendered file under `targets` in .cronproof.yaml"
