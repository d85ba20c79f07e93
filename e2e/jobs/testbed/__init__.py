"""The servers around the reference jobs, their data, and ways to disturb a run from outside."""

import os
from pathlib import Path

# The variable lets `safeguards` run the tests on an altered copy.
JOBS_FOLDER = Path(os.environ.get("CRONJOBS_SOURCE") or Path(__file__).parent.parent)
