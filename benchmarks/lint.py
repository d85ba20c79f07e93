"""Time `cronproof lint` beside other linters, and score each on the 40 faults."""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lint_inputs import FAULTS, as_list, cronjobs, fixable_list
from lint_peers import PEERS, Linter, cronproof
from lint_varied import varied_cronjobs, with_a_long_script

from cronproof.support.errors import CronproofError
from cronproof.support.terminal import table

CAP_SECONDS = 120
RUNS = 5
REPEAT_BELOW_SECONDS = 6
SCALING = "100,000 in one file"
FIXING = {f"--fix on a List of {count:,}": count for count in (100, 1000)}


class Run(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    code: int


def measure(command: Sequence[str | Path], output: Path) -> Run:
    with output.open("wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL, start_new_session=True)
        cap = threading.Timer(CAP_SECONDS, os.killpg, (process.pid, signal.SIGKILL))
        cap.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        finally:
            cap.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, process.returncode)


def write_inputs(folder: Path, wanted: str) -> dict[str, Path]:
    def one_file(name: str, count: int, *, faulty: bool = False) -> Path:
        with (folder / name).open("w") as file:
            file.writelines(f"---\n{text}" for text in cronjobs(count, faulty=faulty))
        return folder / name

    def saved(name: str, text: str) -> Path:
        (folder / name).write_text(text)
        return folder / name

    def many_files(name: str, *, faulty: bool = False) -> Path:
        for number, text in enumerate(cronjobs(10_000, faulty=faulty)):
            path = folder / name / str(number % 200) / f"{number}.yaml"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return folder / name

    def varied(name: str, neglected: float) -> Path:
        texts = list(varied_cronjobs(10_000, neglected))
        for number in range(1000):
            path = folder / name / str(number % 200) / f"{number}.yaml"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("---\n".join(texts[number::1000]))
        return folder / name

    writers: dict[str, Callable[[], Path]] = {
        "One CronJob": lambda: FAULTS / "00-clean.yaml",
        "10,000 varied, in 1,000 files": lambda: varied("varied", neglected=0.05),
        "10,000 varied, each lacking most fields": lambda: varied("neglected", neglected=1),
        "A script of 300 lines": lambda: saved("script-300.yaml", with_a_long_script(300)),
        "A script of 3,000 lines": lambda: saved("script-3000.yaml", with_a_long_script(3000)),
        "10,000 in one file": lambda: one_file("clean.yaml", 10_000),
        "10,000 files": lambda: many_files("clean"),
        "10,000 in one file, each with a finding": lambda: one_file("faulty.yaml", 10_000, faulty=True),
        "10,000 files, each with a finding": lambda: many_files("faulty", faulty=True),
        "A List of 200, each with a finding": lambda: saved("list-200.yaml", as_list(200)),
        "A List of 2,000, each with a finding": lambda: saved("list-2000.yaml", as_list(2000)),
        SCALING: lambda: one_file("huge.yaml", 100_000),
    }
    return {title: write() for title, write in writers.items() if wanted in title}


def faults_caught(linter: Linter, output: Path) -> int:
    """Generous: any check that fails on the faulty file and not on the clean one counts, right or not."""
    measure(linter.command(FAULTS), output)
    checks = defaultdict(set)
    for file, check in linter.findings(output.read_text()):
        checks[Path(file).name].add(check)
    return sum(bool(checks[path.name] - checks["00-clean.yaml"]) for path in FAULTS.glob("*.yaml"))


def timed(
    commands: dict[str, Sequence[str | Path]], output: Path, reset: Callable[[], object]
) -> dict[str, Run]:
    """The linters take turns, so that a change in the machine's load falls on them all."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            if not runs[name] or runs[name][0].seconds < REPEAT_BELOW_SECONDS:
                reset()
                runs[name].append(measure(command, output))
    return {
        name: Run(
            statistics.median(run.seconds for run in own), max(run.megabytes for run in own), own[0].code
        )
        for name, own in runs.items()
    }


def cell(run: Run | None) -> str:
    if run is None:
        return "not run"
    if run.seconds >= CAP_SECONDS:
        return f"over {CAP_SECONDS} s"
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB" if run.code in (0, 1) else f"exit {run.code}"


def lint_rows(linters: dict[str, Linter], inputs: dict[str, Path], output: Path) -> Iterator[list[str]]:
    too_slow: set[str] = set()
    for title, path in inputs.items():
        print(title, file=sys.stderr)
        skipping = {
            name for name in linters if path.is_file() and path.stat().st_size > linters[name].largest_file
        }
        chosen = (
            [name for name in linters if name not in PEERS]
            if title == SCALING
            else [name for name in linters if name not in too_slow | skipping]
        )
        runs = timed({name: linters[name].command(path) for name in chosen}, output, lambda: None)
        too_slow |= {name for name, run in runs.items() if run.seconds > CAP_SECONDS / 4}
        has_both = {"cronproof", "kubeconform"} <= runs.keys()
        yield [
            title,
            *("skips the file" if name in skipping else cell(runs.get(name)) for name in linters),
            f"{runs['cronproof'].seconds / runs['kubeconform'].seconds:.2f}" if has_both else "",
        ]


def fix_rows(linters: dict[str, Linter], output: Path, wanted: str) -> Iterator[list[str]]:
    # Alone in its folder, since `--fix` searches that for whatever else deploys the file.
    path = output.parent / "fixable" / "list.yaml"
    path.parent.mkdir()
    ours = [name for name in linters if name not in PEERS]
    for title, count in FIXING.items():
        if wanted not in title:
            continue
        print(title, file=sys.stderr)
        commands: dict[str, Sequence[str | Path]] = {
            name: [*linters[name].command(path), "--fix", "--unsafe-fixes"] for name in reversed(ours)
        }
        runs = timed(commands, output, partial(path.write_text, fixable_list(count)))
        is_fixed = path.read_text().count("failedJobsHistoryLimit") == count
        yield [title, *(cell(runs.get(name)) if is_fixed else "left alone" for name in linters), ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS), help="default: all")
    parser.add_argument("--rows", default="", metavar="TEXT", help="only the rows whose titles hold this")
    parser.add_argument("--against", type=Path, metavar="PROGRAM", help="also time this other cronproof")
    args, linters = parser.parse_args(), {"cronproof": cronproof(Path(sys.executable).with_name("cronproof"))}
    if args.against:
        linters["other cronproof"] = cronproof(args.against)
    for name in args.peers:
        try:
            linters[name] = PEERS[name]()
        except (CronproofError, subprocess.CalledProcessError) as error:
            print(f"{name} does not install, so it is left out: {error}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        inputs = write_inputs(Path(folder), args.rows)
        print(f"Load average at the start: {os.getloadavg()[0]:.1f}", file=sys.stderr)
        output = Path(folder, "output")
        rows = [*lint_rows(linters, inputs, output), *fix_rows(linters, output, args.rows)]
        caught = [
            "Faults caught, of 40",
            *(str(faults_caught(each, output)) for each in linters.values()),
            "",
        ]
    print(table([["", *linters, "Of kubeconform's time"], *rows, caught]))


if __name__ == "__main__":
    main()
