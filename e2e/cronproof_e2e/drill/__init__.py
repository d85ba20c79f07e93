"""Break a CronJob on purpose and show whether it survives. docs/drill.md describes this API."""

from cronproof_e2e.drill.results import Report, Result
from cronproof_e2e.drill.session import DRILLS, Drills, open_drills

__all__ = ["DRILLS", "Drills", "Report", "Result", "open_drills"]
