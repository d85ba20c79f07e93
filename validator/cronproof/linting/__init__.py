"""From sources to findings: run the rules, apply ignores and baselines, use every core."""
