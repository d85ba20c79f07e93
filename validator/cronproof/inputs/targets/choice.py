"""Which of the charts, kustomizations and files in a folder are deployed as they stand.

Each is a guess, until another target turns out to read it: that one then says how it is really deployed.
"""

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from cronproof.inputs.repository import is_within
from cronproof.inputs.targets.expansion import Expansion
from cronproof.inputs.targets.target import Target
from cronproof.support.graphs import reachable

_PATH = re.compile(rb"""(?m)^[ -]*path: *["']?([-\w./]+)["']? *$""")


def deployed(roots: Sequence[Target], expansion: Expansion) -> list[Target]:
    """Renders what it must, and gives each target that counts, with parents before their children."""
    rendered: list[Target] = []
    live: list[Target] = []
    waiting = list(roots)
    while True:
        readers = _readers(live)
        open_roots = [root for root in waiting if not _claims(root, readers)]
        if not open_roots:
            return live
        wave = _first_wave(open_roots)
        expansion.expand(wave)
        rendered += wave
        waiting = [root for root in waiting if root not in wave]
        live = _surviving(sorted(rendered, key=roots.index))


def _first_wave(roots: list[Target]) -> list[Target]:
    """Deployers go first, from the top down as far as their text shows, so that few renders are in vain."""
    deployers = [root for root in roots if root.deployer_texts or not root.subject]
    pointing: dict[str, set[str]] = defaultdict(set)
    for root in deployers:
        for path in {path for text in root.deployer_texts for path in _PATH.findall(text)}:
            pointing[os.path.normpath(f"{root.repository.root}/{path.decode()}")].add(root.subject)
    tops = [
        root
        for root in deployers
        if not any(
            is_within(root.subject, path) and subjects - {root.subject} for path, subjects in pointing.items()
        )
    ]
    return tops or deployers or roots


def _readers(targets: Iterable[Target]) -> dict[str, list[Target]]:
    readers = defaultdict(list)
    for target in targets:
        for path in target.outcome.inputs | target.outcome.manifests:
            readers[path].append(target)
    return readers


def _claims(root: Target, readers: dict[str, list[Target]]) -> list[Target]:
    is_apart = root.values_file and not is_within(root.values_file, root.subject)
    return [
        each
        for each in readers[root.subject] + (readers[root.values_file] if is_apart else [])
        if _says_how(each, root)
    ]


def _says_how(reader: Target, root: Target) -> bool:
    if reader.parent is None and reader.subject == root.subject:
        return False
    if root.values_file and root.subject not in reader.outcome.inputs:
        return bool(reader.parent or not reader.values_file)  # the values turn out to be another chart's
    if root.origin == "kustomize" and reader.origin == "other":
        return False  # Terraform may read the file as data, and does not build it
    if root.origin == "file":
        return reader.failure is None and root.subject in reader.outcome.manifests
    if root.origin == "other":
        # A template gives way to the tool that fills it in, and anything to what the configuration says.
        return not (reader.parent or reader.subject) or (
            root.subject in reader.outcome.manifests and reader.origin == "other" and not reader.failure
        )
    if root.subject in reader.outcome.dependencies:
        # That says nothing of its environments, and nothing at all while it is switched off.
        files = (os.path.realpath(source.file) for source in reader.outcome.sources)
        return not root.values_file and any(is_within(file, root.subject) for file in files)
    if not root.values_file or root.values_file in reader.outcome.inputs:
        return True
    # A chart that was itself rendered on a guess names one environment at most; the others still exist.
    return not (root.deployer_texts and reader.root.origin == "helm" and reader.root.subject)


def _surviving(roots: list[Target]) -> list[Target]:
    readers = _readers(target for root in roots for target in root.tree())
    claims = {root: _claims(root, readers) for root in roots}
    kept: dict[Target, list[Target]] = {}
    alive: set[Target] = set()
    undecided = dict.fromkeys(roots)
    while undecided:
        free = [
            root
            for root in undecided
            if all(each.root is root or each.root not in undecided for each in claims[root])
        ]
        for root in free or [min(undecided, key=lambda root: len(_waited_for(root, claims, undecided)))]:
            del undecided[root]
            if alive.isdisjoint(claims[root]):
                # One that deploys itself is rendered as its own deployer says.
                kept[root] = list(next((each for each in claims[root] if each.root is root), root).tree())
                alive.update(kept[root])
    return [target for root in roots for target in kept.get(root, ())]


def _waited_for(
    root: Target, claims: Mapping[Target, list[Target]], undecided: Container[Target]
) -> set[Target]:
    """Itself and all above it. Where roots deploy each other, this is least for the loop at the top."""
    return reachable([root], lambda each: (claim.root for claim in claims[each] if claim.root in undecided))
