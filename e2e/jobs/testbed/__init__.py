"""The servers around the reference jobs, their data, and ways to disturb a run from outside."""

from pathlib import Path

JOBS_FOLDER = Path(__file__).parent.parent
