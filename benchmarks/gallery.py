"""How long each job of the gallery takes to get its whole verdict, with the cluster's start included."""

import argparse
import json
import re
import subprocess
import sys
import time
from pathlib import Path

from cronproof.support.terminal import table

GALLERY = Path(__file__).resolve().parent.parent / "examples/drills/gallery"


def measure(file: Path) -> list[str]:
    command = [
        str(Path(sys.executable).with_name("cronproof")),
        "drill",
        str(file),
        "--format=json",
        "--seed=1",
    ]
    started = time.monotonic()
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    seconds, results = time.monotonic() - started, report["results"]
    steps = re.search(r"in (\d+) step", report["undisturbed"]["summary"])
    failed = [result["drill"] for result in results if result["verdict"] not in ("pass", "skipped")]
    trials = sum(result["trials"] for result in results)
    name = str(file.relative_to(GALLERY))
    return [name, steps[1] if steps else "?", str(trials), f"{seconds:.0f} s", ", ".join(failed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["*"], metavar="JOB", help="a folder of the gallery")
    files = [file for job in parser.parse_args().jobs for file in sorted(GALLERY.glob(f"{job}/*drill.yaml"))]
    print(table([["Drill file", "Steps", "Trials", "Time", "Not passed"], *map(measure, files)]))


if __name__ == "__main__":
    main()
