"""Settings as a command line, quoted so that no name or label can act as a command or flag."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.models.built_in import MODELS
from splitsize_core.settings import ADVICE_FIELDS, OPTIONS, Settings
from splitsize_core.stats.metrics import METRICS
from splitsize_core.stats.metrics.scorers import is_scorer_name


def _quoted(word: str) -> str:
    """Bash, PowerShell and Windows' cmd agree on double quotes around plain text, and on nothing beyond it."""
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    return f'"{word}"' if re.fullmatch(r"[\w ./:=+,;'()\[\]<>#&|?*~@-]+", word) else shlex.quote(word)


def where_it_runs(command: str) -> str:
    """To follow "Run it"."""
    if not command.startswith("splitsize "):
        return "in Python"
    if "'" in re.sub(r'"[^"]*"', "", command):
        return "in bash or zsh (on Windows, in Git Bash)"
    return "in a terminal on Windows, macOS or Linux"


def flag(name: str) -> str:
    return OPTIONS[name].flag or f"--{name.replace('_', '-')}"


def command_for(data: DataSummary, settings: Settings) -> str | None:
    """The command that repeats a study, unless it needs an object given in Python."""
    if data.audit:
        return audit_call(data, settings)
    if not {settings.model, *settings.compare} <= MODELS.keys():
        return None
    file_name = f"./{data.name}" if data.name.startswith("-") else data.name
    default = Settings()
    chosen = {name: value for name, value in vars(settings).items() if value != getattr(default, name)}
    return f"splitsize analyze {_quoted(file_name)} {flags_for(chosen)}"


def audit_call(data: DataSummary, settings: Settings) -> str | None:
    """The Python that repeats a study that came from an audit, unless that took a frame or the user's own objects."""
    audit = data.audit
    has_named_metric = settings.metric in METRICS or is_scorer_name(settings.metric)
    if not (audit and audit.asked and has_named_metric and {settings.model, *settings.compare} <= MODELS.keys()):
        return None
    # The advice may have been revised since.
    revised = [name for name in ADVICE_FIELDS if getattr(settings, name) != getattr(Settings, name)]
    asked, options = (
        ", ".join(f"{name}={value!r}" for name, value in keywords.items())
        for keywords in (audit.asked, settings.pick([*audit.options, *revised]))
    )
    return f"from splitsize_core import audit_split\n\nstudy = audit_split({asked}).study({options})"


def flags_for(choices: Mapping[str, Any]) -> str:
    """The flags that make those choices. No flag clears a choice."""
    words = []
    for name, value in choices.items():
        if value is None or value is False:
            continue
        if value is True:
            words.append(flag(name))
            continue
        if OPTIONS[name].value.words == 2:
            # The flag takes two values, so "=" cannot shield a name that begins with a dash. A space before it does.
            words += [flag(name), *(f" {column}" if column.startswith("-") else column for column in value)]
            continue
        if isinstance(value, dict):
            value = [f"{key}={entry}" for key, entry in value.items()]
        elif name == "grid":
            value = ",".join(map(str, value))
        for text in map(str, value if isinstance(value, tuple | list) else [value]):
            words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    return " ".join(map(_quoted, words))
