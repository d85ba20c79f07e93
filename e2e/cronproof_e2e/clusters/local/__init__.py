"""The local provider: a real one-node cluster in Linux namespaces, with no container engine.

The caller starts a supervisor, which stays on the host and removes everything when it is told to or when
the cluster's owner dies. The supervisor starts the node, which is PID 1 of the private namespaces.
"""
