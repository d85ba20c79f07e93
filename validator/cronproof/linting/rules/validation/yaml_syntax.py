"""The file is not YAML or JSON that kubectl can read.

Nothing in the broken document is checked. Other documents and files still are. A merge conflict is one
error for its whole file.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = (
    "indent with spaces, line keys up, "
    'and quote a value that starts with `*` or `@`:\n  schedule: "*/5 * * * *"'
)
