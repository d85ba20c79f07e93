"""The input is past a limit on size, nesting or alias expansion.

The limits are far above any real manifest, and keep a hostile file from stalling CI.
"""

from cronproof.model.problems import Harm

HARM = Harm.REFUSAL
HELP = "split the file, or leave it out in .cronproof.yaml:\n  exclude: [path/to/it]"
