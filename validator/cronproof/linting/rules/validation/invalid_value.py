"""A value is out of range, malformed, or not one of the allowed choices.

Labels and annotations of `jobTemplate.metadata`, and white space around an image, are checked only when the
Job or Pod is created: the CronJob is accepted and never runs.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = "keep to the form that the message gives, for example:\n  concurrencyPolicy: Forbid"
