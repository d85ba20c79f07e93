"""The command line of a script that writes generated files."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path


def write_or_check(outputs: Callable[[], dict[Path, str]], description: str | None) -> int:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if a file is out of date")
    check = parser.parse_args().check
    texts = outputs()
    stale = [path for path in texts if not path.exists() or path.read_text(encoding="utf-8") != texts[path]]
    for path in stale:
        if check:
            print(f"{path} is out of date: run {parser.prog}", file=sys.stderr)
        else:
            path.parent.mkdir(exist_ok=True)
            path.write_text(texts[path], encoding="utf-8")
    return int(check and bool(stale))
