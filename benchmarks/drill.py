"""Trials a minute on the safe example and the processor, beside another checkout's and the floor.

Each checkout makes sigkill and lost-reply trials on a cluster of its own. Set-up is not timed. The floor
is two runs of the job under runc with no proxy, and one reset by snapshot.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
FILES = {"safe": "examples/drills/safe/drill.yaml", "processor": "examples/drills/reference/processor.yaml"}


def measure(points: int) -> dict[str, dict[str, float]]:
    """In the checkout's own interpreter, so it uses only the API that the manual shows."""
    from cronproof_e2e.clusters import ClusterOptions, open_cluster
    from cronproof_e2e.drill import open_drills

    found: dict[str, dict[str, float]] = {name: {} for name in FILES}
    with open_cluster(ClusterOptions(provider="local")) as cluster:
        for name, file in FILES.items():
            for parallel in (1, 3):
                with open_drills(file, cluster, parallel=parallel) as drills:
                    started = time.monotonic()
                    results = drills.run(["sigkill", "lost-reply"], seed=1, points=points).results
                    seconds = time.monotonic() - started
                    verdicts = [cell.verdict for result in results for cell in result.points]
                    assert set(verdicts) <= {"pass", "skipped"}, results
                    trials = sum(getattr(result, "trials", 0) for result in results) or verdicts.count("pass")
                    found[name][str(parallel)] = 60 * trials / seconds
                    if parallel == 1 and Path.cwd() == ROOT:
                        found[name]["floor"] = floor_seconds(drills._stages[0])
    return found


def floor_seconds(stage: object) -> float:
    from cronproof_e2e.drill.stage.stage import Stage
    from cronproof_e2e.drill.stage.trial import DrillTrial, Pace

    assert isinstance(stage, Stage)
    samples = []
    for _ in range(7):
        trial = DrillTrial(stage, lambda _: None, Pace(is_direct=True, by_snapshot=True))
        started = time.monotonic()
        trial.reset()
        reset = time.monotonic() - started
        (attempt,) = trial.run_once(edit=lambda pod: pod.update(hostAliases=[])).attempts
        assert attempt.code == 0, trial.logs()
        samples.append(2 * attempt.seconds + reset)
    return median(samples)


def main() -> None:
    from cronproof.support.terminal import table

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="*", type=Path, metavar="CHECKOUT", help="with a .venv of its own")
    parser.add_argument("--points", type=int, default=12, help="of each of the two drills")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.here:
        json.dump(measure(args.points), sys.stdout)
        return
    rows = [["Checkout", "Job", "Trials a minute", "With parallel: 3", "Floor", "A trial, in floors"]]
    for checkout in (*map(Path.resolve, args.others), ROOT):
        command = [str(checkout / ".venv/bin/python"), "-P", str(ROOT / "benchmarks/drill.py"), "--here"]
        output = subprocess.check_output([*command, f"--points={args.points}"], cwd=checkout)
        for name, found in json.loads(output).items():
            floor = found.get("floor")
            ratio = [f"{floor:.2f} s", f"{60 / found['1'] / floor:.2f}"] if floor else ["", ""]
            rows.append([str(checkout), name, f"{found['1']:.0f}", f"{found['3']:.0f}", *ratio])
    print(table(rows))


if __name__ == "__main__":
    main()
