"""What the dashboard and the command need of a `SplitAudit` beyond its public members."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from splitsize_core.advice.audit_record import AuditRecord
from splitsize_core.audit.parts import as_one_file
from splitsize_core.audit.split_audit import SplitAudit
from splitsize_core.output.forwarding import forwarded_audit
from splitsize_core.settings import Settings

T = TypeVar("T")
Options = ParamSpec("Options")


def describe_audit(
    audit: SplitAudit,
    output: Callable[Concatenate[AuditRecord, Options], T],
    *args: Options.args,
    **kwargs: Options.kwargs,
) -> T:
    """A sentence, a section or a page from `output/`, made for this audit."""
    return output(audit._audited, *args, **kwargs)


def forwarded(audit: SplitAudit) -> SplitAudit:
    """The same audit without cells and people's names, for a download."""
    return SplitAudit(forwarded_audit(audit._audited))


def can_be_studied(audit: SplitAudit) -> bool:
    """Whether a study of all the rows can give a sound split."""
    return not audit._audited.repair.obstacle


def rows_to_study(audit: SplitAudit, **notation: Any) -> tuple[bytes, Settings]:
    """The repaired rows as one file, and the settings that read it back and avoid the faults."""
    content, reading = as_one_file(audit._audited.repair.table)
    return content, audit._audited.repair.settings.change(**reading | notation)
