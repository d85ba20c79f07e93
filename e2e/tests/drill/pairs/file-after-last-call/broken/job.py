"""Writes the day's export, unless it is there already."""

import time
from pathlib import Path

from common import SLOT, connect

path = Path(f"/shared/orders-{SLOT.date()}.csv")
rows = connect().execute("SELECT id, cents FROM orders ORDER BY id").fetchall()
if not path.exists():
    with path.open("w", buffering=1) as file:
        for order, cents in rows:
            file.write(f"{order},{cents}\n")
            time.sleep(0.1)  # stands for the rendering of a row
