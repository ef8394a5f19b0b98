"""Settings as a command line, quoted for a POSIX shell so that no name or label can act as a command or flag."""

import shlex
from collections.abc import Mapping
from typing import Any

from splitsize_core.modeling.models import MODELS
from splitsize_core.settings import Settings

# Flags that take one item each, and so are named in the singular.
_ONE_AT_A_TIME = {"kinds": "--kind", "missing_codes": "--missing-code", "model_params": "--param"}


def flag(name: str) -> str:
    return _ONE_AT_A_TIME.get(name, f"--{name.replace('_', '-')}")


def command_for(file_name: str, settings: Settings) -> str | None:
    """The command that repeats a study, unless it used an estimator given in Python."""
    if not {settings.model, *settings.compare} <= MODELS.keys():
        return None
    file_name = f"./{file_name}" if file_name.startswith("-") else file_name
    return f"splitsize analyze {shlex.quote(file_name)} {flags_for(vars(settings))}"


def flags_for(choices: Mapping[str, Any]) -> str:
    """The flags for those choices that are not the default."""
    words, default = [], Settings()
    for name, value in choices.items():
        if value == getattr(default, name):
            continue
        if value is True:
            words.append(flag(name))
            continue
        if isinstance(value, dict):
            value = [f"{key}={entry}" for key, entry in value.items()]
        elif name == "grid":
            value = ",".join(map(str, value))
        for text in map(str, value if isinstance(value, tuple | list) else [value]):
            words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    return shlex.join(words)
