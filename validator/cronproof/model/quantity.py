"""Kubernetes resource quantities, such as `100m` and `128Mi`."""

import re
from decimal import Decimal
from functools import lru_cache

_QUANTITY = re.compile(r"\s*([+-]?)([0-9]*(?:\.[0-9]*)?)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,9})?\s*")
_SCALES = {unit + "i": Decimal(1024) ** power for power, unit in enumerate("KMGTPE", 1)}
_SCALES |= {unit.strip(): Decimal(1000) ** power for power, unit in enumerate("num kMGTPE", -3)}
_MAX_EXPONENT = 999  # the server takes more, but no comparison needs it


@lru_cache(maxsize=4096)
def parse_quantity(quantity: str | float) -> Decimal | None:
    """In cores or bytes. None for what the API server cannot read."""
    match = _QUANTITY.fullmatch(str(quantity))
    if not match or not match[0].strip() or len(match[0]) > 100:
        return None
    sign, digits, suffix = match.groups("")
    number = Decimal(f"{sign}0{digits}")
    if suffix in _SCALES:
        return number * _SCALES[suffix]
    return number.scaleb(max(-_MAX_EXPONENT, min(int(suffix[1:]), _MAX_EXPONENT)))
