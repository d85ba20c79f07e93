"""The facts about images and programs in `policies/`."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Any, NamedTuple

from cronproof.inputs.policies import policy_file
from cronproof.registry.reference import split_reference

# Docker Hub, its public mirrors, and the usual paths of a pull-through cache.
_HUB = r"(?:(?:index\.|registry-1\.)?docker\.io/|mirror\.gcr\.io/|public\.ecr\.aws/docker/"
_HUB += r"|[^/]+/(?:docker\.io|docker-?hub)/)?(?:library/)?"


class ImageFacts(NamedTuple):
    """`policies/images.yaml` explains the fields. An empty one is unknown."""

    name: str = ""
    tag: str = ""
    sh: str = ""
    utilities: str = ""
    lacks: frozenset[str] = frozenset()
    user: str = ""
    entrypoint: str = ""
    fallback: str = ""
    default: str = ""
    is_checked: bool = True  # each entry that it matches has a source


UNKNOWN = ImageFacts()


def image_of(text: str) -> ImageFacts:
    reference = split_reference(text)
    if reference.basename not in _last_parts() and "/distroless/" not in reference.repository:
        return UNKNOWN
    return _known_image(reference.repository, reference.tag or ("" if reference.digest else "latest"))


def is_withdrawn(text: str) -> bool:
    return "bitnami/" in text and bool(re.fullmatch(_images()["withdrawn"], text))


def base_named_in(text: str) -> str:
    """The system that a tag or a folder names, such as `bookworm` in `17-bookworm`."""
    return next((base for base in _expand("BASES") if base in text), "")


@cache
def _images() -> Any:
    return policy_file("images.yaml")


@cache
def _last_parts() -> frozenset[str]:
    names = (name for each in _images()["images"] for name in each.get("names", "").split())
    return frozenset(name.rpartition("/")[2] for name in (*names, *_images()["official"].split()))


@cache
def _expand(words: str) -> tuple[str, ...]:
    """With the members of each set in place of its name."""
    sets = _images()["sets"]
    return tuple(each for word in words.split() for each in (_expand(sets[word]) if word in sets else [word]))


@cache
def _bases(repository: str) -> dict[str, str]:
    by_base = _published_tags()[repository]
    return {tag: base for base, tags in by_base.items() for tag in tags.split()}


@cache
def _published_tags() -> Any:
    return policy_file("image-bases.json")["tags"]


@lru_cache(maxsize=1024)
def _known_image(repository: str, tag: str) -> ImageFacts:
    name, image = re.sub(f"^{_HUB}", "", repository), UNKNOWN
    is_official = name in _images()["official"].split()
    base = _bases(name).get(tag) or base_named_in(tag) if is_official else ""
    for entry in _images()["images"]:
        if (
            ("names" not in entry or any(_is_named(name, each) for each in entry["names"].split()))
            and ("bases" not in entry or base in _expand(entry["bases"]))
            and ("tags" not in entry or re.fullmatch(entry["tags"], tag))
        ):
            facts: dict[str, Any] = {field: entry[field] for field in ImageFacts._fields if field in entry}
            facts |= {"name": name, "tag": tag, "lacks": image.lacks.union(_expand(entry.get("lacks", "")))}
            image = image._replace(**facts, is_checked=image.is_checked and "source" in entry)
    return image


def _is_named(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) if "[" in pattern else name == pattern


@cache
def programs() -> Any:
    return policy_file("programs.yaml")


@cache
def programs_that_are(*groups: str) -> frozenset[str]:
    return frozenset(name for group in groups for name in programs()[group].split())


def valued_options(program: str) -> frozenset[str]:
    return _valued().get(program, frozenset())


@cache
def _valued() -> dict[str, frozenset[str]]:
    table = programs()["valued"]
    return {name: frozenset(options.split()) for names, options in table.items() for name in names.split()}
