"""Time `cronproof lint .` on a repository of charts, beside a shell loop of `helm template`.

    python benchmarks/repository.py CHECKOUT FILE OLD NEW

The loop renders only the releases that hold a CronJob. The second run comes after OLD is replaced by NEW
once in FILE, in a copy of the checkout.
"""

import argparse
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from cronproof.inputs import load_units
from cronproof.inputs.options import LoadOptions
from cronproof.inputs.rendering import helm
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.rendering.renderer import Renderer
from cronproof_e2e.programs import conda_program


def helm_loop(checkout: Path, scratch: Path) -> list[str]:
    """A command for each release that cronproof finds to hold a CronJob, with its values in files."""
    commands: dict[str, None] = {}
    render = helm._output

    def recorded(renderer: Renderer, chart: Chart, release: Release) -> str:
        output = render(renderer, chart, release)
        if "\nkind: CronJob" in output:
            words = ["helm", "template", release.name, chart.folders[0], f"--namespace={release.namespace}"]
            for values in release.values:
                with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file:
                    file.write(values)
                words.append(f"--values={file.name}")
            commands[shlex.join(words + [f"--{flag}={value}" for flag, value in release.settings])] = None
        return output

    with patch.object(helm, "_output", recorded):
        load_units([str(checkout)], LoadOptions(discovers=True))
    return list(commands)


def timed(command: Sequence[str], folder: Path) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False)
    elapsed, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > 1:
        sys.exit(f"{command[0]} exited {done.returncode}")
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("checkout", "file", "old", "new"):
        parser.add_argument(name)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    os.environ["PATH"] = f"{conda_program('helm').parent}{os.pathsep}{os.environ['PATH']}"
    lint = [sys.executable, "-m", "cronproof", "lint", "."]
    times: dict[str, list[tuple[float, float]]] = {"helm loop": [], "first run": [], "after an edit": []}
    with tempfile.TemporaryDirectory() as folder:
        scratch, checkout = Path(folder), Path(folder, "checkout")
        shutil.copytree(args.checkout, checkout, symlinks=True)
        edited = checkout / args.file
        if args.old not in (text := edited.read_text()):
            sys.exit(f"{args.file} does not have {args.old!r}")
        loop = helm_loop(checkout, scratch)
        for number in range(args.runs):
            os.environ["CRONPROOF_CACHE"] = str(scratch / f"cache-{number}")
            edited.write_text(text)
            times["helm loop"].append(
                timed(["sh", "-c", "\n".join(f"{line} || exit 2" for line in loop)], checkout)
            )
            times["first run"].append(timed(lint, checkout))
            edited.write_text(text.replace(args.old, args.new, 1))
            times["after an edit"].append(timed(lint, checkout))
    print(f"{len(loop)} releases hold a CronJob. Medians of {args.runs}:")
    for name, runs in times.items():
        elapsed, processor = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:<14} {elapsed:6.2f} s, {processor:6.2f} s of processor time")


if __name__ == "__main__":
    main()
