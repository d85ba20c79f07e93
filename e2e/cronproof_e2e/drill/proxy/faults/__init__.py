"""What can happen to a step when a trap is sprung. Each is a `traffic.Fault`, and knows no protocol."""

from cronproof_e2e.drill.proxy.faults.cut import cut
from cronproof_e2e.drill.proxy.faults.error import error
from cronproof_e2e.drill.proxy.faults.full_disk import full_disk
from cronproof_e2e.drill.proxy.faults.hold import hold, hold_connection, hold_server

__all__ = ["cut", "error", "full_disk", "hold", "hold_connection", "hold_server"]
