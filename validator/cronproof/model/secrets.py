"""Moved to `cronproof.secrets`."""

from cronproof.secrets.patterns import (
    MASK,
    is_plain_secret,
    is_secret_name,
    mask,
    mask_among,
    may_be_part_of_a_secret,
)

__all__ = ["MASK", "is_plain_secret", "is_secret_name", "mask", "mask_among", "may_be_part_of_a_secret"]
