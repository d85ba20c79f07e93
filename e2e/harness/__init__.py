"""Programs that only the tests and benchmarks run. They are not in the wheel."""
