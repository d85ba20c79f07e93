"""What a render leaves behind, whether or not it succeeds."""

from dataclasses import dataclass, field

from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.source import Source


@dataclass
class Outcome:
    sources: list[Source] = field(default_factory=list)
    inputs: set[str] = field(default_factory=set)  # the files and charts' folders that it read, or looked for
    dependencies: set[str] = field(default_factory=set)  # those of the folders that are only subcharts
    unread: set[str] = field(default_factory=set)  # files in those folders that have no effect on it
    listed: set[str] = field(default_factory=set)  # folders of which each file that it read is an input too
    manifests: set[str] = field(default_factory=set)  # the files whose objects are in `sources`
    gaps: list[CannotRender] = field(default_factory=list)  # what is missing from `sources`
    stand_ins: list[str] = field(default_factory=list)  # the names of what was missing, and stood in for
    lacks_values: bool = False  # one of those is a whole file of values, which may set any key
    unset_variables: CannotRender | None = None  # it fails only under some versions of Flux
    releases: list[tuple[Chart, Release]] = field(default_factory=list)
