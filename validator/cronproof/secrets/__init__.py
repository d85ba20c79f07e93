"""The one place that decides what is secret. Whatever shows users' text passes it through here first.

It goes by what is certain (`known`: the values of the Secrets in view), then by the options of well-known
programs in the parsed command (`programs`, `commands`, `scripts`), then by names and forms (`names`,
`patterns`). A quick look (`signs`) spares most texts all but the first.
"""

from cronproof.secrets.known import remember
from cronproof.secrets.names import is_secret_name
from cronproof.secrets.redaction import MASK, redact, redact_data, redact_error, redact_lines

__all__ = ["MASK", "is_secret_name", "redact", "redact_data", "redact_error", "redact_lines", "remember"]
