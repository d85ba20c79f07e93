"""Offer a fix only if `--fix` would keep it."""

from collections.abc import Collection, Sequence
from functools import cache

from cronproof.inputs.reading.stream import read_documents
from cronproof.inputs.reading.text import with_line_feeds
from cronproof.inputs.source import Unit
from cronproof.linting.findings import Finding, Report
from cronproof.linting.fixing.plan import FixPlan
from cronproof.linting.settings import Policies
from cronproof.model.objects import field_text, object_name, objects_in
from cronproof.model.problems import MAX_TRIED_FIXES


def with_tried_offers(
    report: Report,
    units: Sequence[Unit],
    policies: Policies,
    *,
    sees_all: bool,
    dropped: Collection[str] = (),
) -> Report:
    """Makes the fixes in memory, and withdraws the offer of each finding that outlives them.

    `dropped` are the kinds of fix that this run has just tried on the files.
    """
    files = {finding.source.file for finding in report.findings if finding.fix}

    @cache
    def outliving(unsafe: bool) -> dict[str, set[tuple[str, str, str]]]:
        """By each file that would be edited, the object, rule and field of what would still be wrong."""
        plan = FixPlan(units, policies, unsafe=unsafe, sees_all=sees_all, only=files)
        return {
            fixer.file.path: {
                (object_name(manifest), fault.rule, field)
                for document in read_documents(with_line_feeds(fixer.text))
                for fault, problem in plan.reviewer.review(document, fixer.source).faults.items()
                for root, manifest in objects_in(document.data)
                if fault.path[: len(root)] == root
                for field in (field_text(problem.path, manifest), "")
            }
            for fixer in plan.fixed
        }

    def is_mended(finding: Finding, *, unsafe: bool) -> bool:
        # An overlay may rename the object and its containers, so there the base's name and the rule decide.
        name, field = (
            (finding.written_as[0][1], "") if finding.written_as else (finding.object, finding.field)
        )
        left = outliving(unsafe).get(finding.source.file)
        return left is not None and (name, finding.rule, field) not in left

    def tried(finding: Finding) -> Finding:
        if finding.fix in dropped:
            return finding._replace(fix=None)
        if not finding.fix or report.summary.cronjobs > MAX_TRIED_FIXES:
            return finding
        if finding.fix == "safe" and is_mended(finding, unsafe=False):
            return finding
        return finding._replace(fix="unsafe" if is_mended(finding, unsafe=True) else None)

    return report._replace(findings=list(map(tried, report.findings)))
