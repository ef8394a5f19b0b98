"""What a result may say in a file that is passed on: no cell of the data, and no name of a person."""

from collections.abc import Iterable
from dataclasses import replace

from splitsize_core.engine.curves.evidence import Site
from splitsize_core.errors import Notice
from splitsize_core.results.audit_record import AuditRecord
from splitsize_core.results.findings import Findings, Record
from splitsize_core.tables.names import may_be_named


def forwarded_study(study: Findings) -> Findings:
    record = study.record
    evidence = replace(record.evidence, sites=_numbered(record))
    return Findings(replace(record, evidence=evidence, notices=forwarded_notices(record.notices)))


def forwarded_audit(audit: AuditRecord) -> AuditRecord:
    return replace(audit, marked_shifts=audit.worded_shifts(forwarded=True), notices=forwarded_notices(audit.notices))


def forwarded_notices(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(map(_without_cells, notices))


def _without_cells(notice: Notice) -> Notice:
    if notice.forwarded is None:
        return notice
    # A remedy that makes cells missing has to list them.
    remedies = tuple(remedy for remedy in notice.remedies if "missing_codes" not in remedy.changes)
    return replace(notice, message=notice.forwarded, forwarded=None, remedies=remedies)


def _numbered(record: Record) -> tuple[Site, ...]:
    """Groups are numbered from the worst score up, as the order of their names would give numbered subjects away."""
    sites, group = record.evidence.sites, record.settings.group
    if group is None or may_be_named(group, record.settings.segment):
        return sites
    sign = record.evidence.curves.definition.sign
    worst_first = sorted(range(len(sites)), key=lambda at: sign * sites[at].score)
    numbers = {at: number for number, at in enumerate(worst_first, start=1)}
    return tuple(replace(site, name=site.name and f"group {numbers[at]}") for at, site in enumerate(sites))
