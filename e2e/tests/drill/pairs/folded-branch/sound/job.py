"""Pays nine sellers. A large payout goes by another branch, whose call differs only in its numbers."""

from common import SLOT, post

for seller, cents in enumerate([100, 200, 90000, 400, 500, 600, 700, 800, 900], 1):
    body = {"seller": seller, "cents": cents, "day": str(SLOT.date())}
    if cents > 50000:
        for attempt in range(3):  # a large payout is worth a retry
            try:
                post("https://payments.example.com/payouts", body, f"{seller}-{SLOT.date()}")
                break
            except OSError:
                if attempt == 2:
                    raise
    else:
        post("https://payments.example.com/payouts", body, f"{seller}-{SLOT.date()}")
