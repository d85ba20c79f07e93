"""A field is misspelt or in the wrong place.

kubectl refuses it. Helm 3 and other tools drop it with at most a warning, and the job then runs without the
setting that its author believes it has.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = "remove it, or look the name up:\n  kubectl explain cronjob --recursive"
