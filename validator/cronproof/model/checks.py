"""What a cluster said about whether a job can start there."""

from typing import Literal, NamedTuple

from cronproof.support.keypaths import KeyPath

CheckName = Literal[
    "input", "cronjob", "job", "pod", "reference", "key", "claim", "quota", "rights", "services", "start"
]
CheckResult = Literal["passed", "failed", "not made"]


class ClusterCheck(NamedTuple):
    name: CheckName
    result: CheckResult
    message: str
    path: KeyPath = ("metadata", "name")
