"""Stopping the flow. Nothing is lost or closed."""

from cronproof_e2e.drill.proxy.traffic import JobLink
from cronproof_e2e.drill.record import Step


def hold(link: JobLink, step: Step) -> None:
    link.traffic.hold()


def hold_server(link: JobLink, step: Step) -> None:
    link.traffic.hold(lambda other: other.target == link.target)


def hold_connection(link: JobLink, step: Step) -> None:
    link.traffic.hold(lambda other: other is link)
