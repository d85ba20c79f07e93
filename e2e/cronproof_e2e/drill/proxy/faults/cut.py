from cronproof_e2e.drill.proxy.traffic import Hangup, JobLink
from cronproof_e2e.drill.record import Step


def cut(link: JobLink, step: Step) -> None:
    """Drop the connection with no goodbye, not even TLS's."""
    raise Hangup
