"""Checking a split that someone else made. These are the names that the dashboard and the command may use."""

from splitsize_core.api.audit.parts import GivenSplit, from_files, from_part_column, suggest_part_column
from splitsize_core.api.audit.procedure import FIELDS
from splitsize_core.api.audit.split_audit import (
    FIRST_GUESS_SECONDS,
    SplitAudit,
    audit_given,
    can_be_studied,
    describe_audit,
    forwarded,
    named_sources,
    open_split,
    paths_of,
    rows_to_study,
    sound_study,
)

__all__ = [
    "FIELDS",
    "FIRST_GUESS_SECONDS",
    "GivenSplit",
    "SplitAudit",
    "audit_given",
    "can_be_studied",
    "describe_audit",
    "forwarded",
    "from_files",
    "from_part_column",
    "named_sources",
    "open_split",
    "paths_of",
    "rows_to_study",
    "sound_study",
    "suggest_part_column",
]
