"""Charges three orders for the day of the slot."""

from datetime import UTC, datetime

from common import SLOT, post

for order in 1, 2, 3:
    post(
        "https://payments.example.com/charges",
        {"order": order, "day": str(SLOT.date())},
        f"{order}-{datetime.now(UTC).date()}",
    )
