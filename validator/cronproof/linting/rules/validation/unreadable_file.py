"""A file or folder below a linted folder cannot be opened.

It may hold a CronJob, so passing over it would make a green result mean less than it seems to.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = "mend the link or the permissions, or leave it out in .cronproof.yaml:\n  exclude: [path/to/it]"
