"""Moved to slots.py."""

from cronproof.model.slots import slots_of

__all__ = ["slots_of"]
