"""Write policies/image-bases.json: the system on which each tag of Docker's official images was last built.

git clone https://github.com/docker-library/official-images
python scripts/add_official_images.py official-images
"""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cronproof.inputs.policies import POLICIES, policy_file
from cronproof.linting.runtime.facts import base_named_in


def git(clone: Path, *arguments: str, stdin: str = "") -> str:
    command = ["git", "-C", str(clone), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def entries(clone: Path, repository: str) -> Iterator[dict[str, str]]:
    """Every paragraph that the repository's list has ever had, the newest first."""
    commits = git(clone, "log", "--first-parent", "--format=%H", "--", f"library/{repository}").split()
    versions = git(
        clone, "cat-file", "--batch=", stdin="".join(f"{c}:library/{repository}\n" for c in commits)
    )
    for paragraph in versions.split("\n\n"):
        yield dict(re.findall(r"(?m)^(Tags|SharedTags|Directory|File|Constraints): *(.*)", paragraph))


def bases(clone: Path, repository: str) -> dict[str, str]:
    """Each base with its tags, but for those whose own name says it."""
    newest: dict[str, str] = {}
    for entry in entries(clone, repository):
        tags = re.findall(r"[^, ]+", f"{entry.get('Tags', '')},{entry.get('SharedTags', '')}")
        if "Constraints" not in entry:  # those are for Windows
            base = base_named_in(" ".join((*tags, entry.get("Directory", ""), entry.get("File", ""))))
            for tag in tags:
                newest.setdefault(tag, base)
    by_base = defaultdict(list)
    for tag, base in sorted(newest.items()):
        if base and base != base_named_in(tag):
            by_base[base].append(tag)
    return {base: " ".join(by_base[base]) for base in sorted(by_base)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path, help="of docker-library/official-images, with its history")
    clone = parser.parse_args().clone
    source = f"docker-library/official-images@{git(clone, 'rev-parse', '--short=10', 'HEAD').strip()}"
    tags = {name: bases(clone, name) for name in policy_file("images.yaml")["official"].split()}
    (POLICIES / "image-bases.json").write_text(json.dumps({"source": source, "tags": tags}, indent=1) + "\n")


if __name__ == "__main__":
    main()
