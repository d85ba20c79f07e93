"""A value has the wrong type.

Unquoted `yes`, `no`, `on`, `off`, `y` and `n` are booleans to kubectl, and `8080` is a number, so a string
field refuses them.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = 'quote strings, and leave numbers and booleans bare:\n  value: "8080"\n  backoffLimit: 2'
