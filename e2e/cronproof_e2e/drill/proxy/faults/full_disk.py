from cronproof_e2e.drill.proxy.traffic import Hangup, JobLink
from cronproof_e2e.drill.record import Step


def full_disk(link: JobLink, step: Step) -> None:
    """Fail this operation, and until the traffic is released, every later one that needs room."""
    link.traffic.is_disk_full = True
    raise Hangup
