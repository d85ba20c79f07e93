"""A chart's values that do not reach the job as they were written.

These rules have `check_values` in place of `check`, since their findings are in no object.
"""
