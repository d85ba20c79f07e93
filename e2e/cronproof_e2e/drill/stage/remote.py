"""Running a drill file's command in a Pod.

A drill runs thousands. A WebSocket from this process costs a tenth of a kubectl, and the node's agent less.
"""

import json
import time
from datetime import datetime
from subprocess import CompletedProcess
from urllib.parse import urlencode

from cronproof.model.runs import container_id
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import Namespace, Object
from cronproof_e2e.clusters.objects import container_status
from cronproof_e2e.commands import Result
from cronproof_e2e.drill.runners.agent import AgentClient
from cronproof_e2e.drill.spec.drillfile import PodCommand

MAX_OUTPUT_BYTES = 64 * 2**20
_TOO_MUCH = f"it printed more than the limit of {MAX_OUTPUT_BYTES >> 20} MiB"
_STDIN, _STDOUT, _STDERR, _STATUS = range(4)
_CHUNK = 32 * 2**10


def execute(
    namespace: Namespace,
    pod: Object,
    command: PodCommand,
    slot: datetime,
    timeout: float,
    agent: AgentClient | None,
) -> Result:
    name, words, stdin = pod["metadata"]["name"], command.arguments(slot), command.stdin.encode()
    container = command.container or pod["spec"]["containers"][0]["name"]
    if agent and "running" in (found := container_status(pod, container)).get("state", {}):
        code, *outputs = agent.ask("execute", container_id(found), words, stdin, timeout, MAX_OUTPUT_BYTES)
        if code is None:
            raise CronproofError(
                _TOO_MUCH if len(outputs[0]) > MAX_OUTPUT_BYTES else f"it did not end within {timeout:.0f} s"
            )
        return CompletedProcess(words, code, *(one.decode(errors="backslashreplace") for one in outputs))
    if stdin and not isinstance(command.run, str):
        # This protocol cannot close the input, and there may be no shell to cut it off.
        return namespace.exec(
            name, *words, container=container, stdin=command.stdin, check=False, timeout=timeout
        )
    if stdin:
        words[-1] = f"head -c {len(stdin)} | (\n{words[-1]}\n)"
    query = {"command": words, "container": container, "stdout": 1, "stderr": 1, "stdin": int(bool(stdin))}
    channels = _exchange(
        namespace, f"{namespace.path('Pod', name)}/exec?{urlencode(query, True)}", stdin, timeout
    )
    stdout, stderr = (channels[number].decode(errors="backslashreplace") for number in (_STDOUT, _STDERR))
    status = json.loads(channels[_STATUS] or "{}")
    if status.get("status") == "Success":
        return CompletedProcess(words, 0, stdout, stderr)
    if status.get("reason") == "NonZeroExitCode":
        return CompletedProcess(words, int(status["details"]["causes"][0]["message"]), stdout, stderr)
    raise CronproofError(f"cannot run it in {name}: {status.get('message') or 'the connection broke'}")


def _exchange(namespace: Namespace, path: str, stdin: bytes, timeout: float) -> list[bytearray]:
    import websocket

    channels = [bytearray() for _ in range(4)]
    try:
        connection = namespace.api.websocket(path, timeout)
        try:
            deadline = time.monotonic() + timeout
            for start in range(0, len(stdin), _CHUNK):
                connection.send_binary(bytes([_STDIN]) + stdin[start : start + _CHUNK])
            while frame := connection.recv():
                channels[frame[0]] += frame[1:]
                if sum(map(len, channels)) > MAX_OUTPUT_BYTES:
                    raise CronproofError(_TOO_MUCH)
                connection.settimeout(max(0.01, deadline - time.monotonic()))
        finally:
            connection.shutdown()
    except (websocket.WebSocketTimeoutException, TimeoutError) as error:
        raise CronproofError(f"it did not end within {timeout:.0f} s") from error
    except (websocket.WebSocketException, OSError) as error:
        if not channels[_STATUS]:
            raise CronproofError(f"cannot run it: {error}") from error
    return channels
