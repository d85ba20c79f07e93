"""A program on the local cluster's node, which starts containers for a drill and watches what they do.

It starts often, so it imports only the standard library. The local cluster is x86-64, and so is this.
"""

from pathlib import Path

SOCKET = Path("/run/cronproof-agent.sock")
"""The node starts an agent for each connection to it."""

HELD, TRACED = "cronproof-held", "cronproof-traced"
"""Runtime handlers: containers that are made but never started, and those that an agent watches."""

TRACE_ANNOTATION = "cronproof/caller"
"""On a traced Pod: the word by which the agent's reports name it."""


def trace_socket(namespace: str) -> str:
    return f"/run/cronproof-{namespace}.sock"
