"""The reference jobs and their testbed. They are examples and tests, so the wheel leaves them out."""
