"""The repository defines a CronJob that could not be checked, so the run exits 2.

Its chart is remote, a program is missing, or it is written for a tool that cronproof does not run. The other
CronJobs are still checked. To accept that one stays unchecked, record it in a baseline or exclude its file.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = "pass --fetch, install the program, or name the rendered file under `targets` in .cronproof.yaml"
