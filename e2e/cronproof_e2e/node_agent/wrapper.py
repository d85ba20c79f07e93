"""Stands in for `runc create` of a traced Pod: it puts the drill's filter on itself, and becomes runc."""

import json
import os
import pickle
import signal
import socket
import struct
import sys
from pathlib import Path

from cronproof_e2e.node_agent import TRACE_ANNOTATION, seccomp, trace_socket


def main(arguments: list[str]) -> None:
    config = Path(arguments[arguments.index("--bundle") + 1], "config.json")
    annotations = json.loads(config.read_bytes())["annotations"]
    if container := annotations.get("io.kubernetes.cri.container-name"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as agent:
            agent.connect(trace_socket(annotations["io.kubernetes.cri.sandbox-namespace"]))
            agent.send(pickle.dumps((annotations[TRACE_ANNOTATION], container)))
            if calls := pickle.loads(agent.recv(2**16)):
                rights = socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", seccomp.install(calls))
                agent.sendmsg([b"listener"], [rights], seccomp.HAND_OVER)  # send_fds drops its flags
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and the job would too
        signal.signal(number, signal.SIG_DFL)
    os.execvp("runc", ["runc", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
