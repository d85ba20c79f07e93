from cronproof_e2e.drill.proxy.traffic import Hangup, JobLink
from cronproof_e2e.drill.record import Step


def error(link: JobLink, step: Step, name: str) -> None:
    """Answer in the server's place, with one of the errors that the request knows of."""
    link.last_words = step.request.errors.get(name)
    raise Hangup
