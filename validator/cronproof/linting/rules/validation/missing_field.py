"""A field that the API server requires is missing or empty.

If the file is a patch, lint the kustomization that applies it.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = "add the field, for example:\n  image: registry.example.com/team/job@sha256:<digest>"
