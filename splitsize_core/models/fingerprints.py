"""Telling whether two of a user's estimators are the same, so that their fits can be cached."""

import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np


class NoFingerprint(Exception):
    """Part of an estimator can change without its description changing."""


def fingerprint(value: Any) -> Any:
    """A description that changes whenever behaviour can: settings, and the versions of installed code."""
    if value is None or isinstance(value, bool | int | float | str | np.generic | slice | range):
        return repr(value)
    if isinstance(value, list | tuple):
        return [type(value).__name__, *map(fingerprint, value)]
    if isinstance(value, dict):
        return ["dict", *([fingerprint(key), fingerprint(item)] for key, item in value.items())]
    if isinstance(value, np.ndarray) or type(value).__name__ == "Index":
        return fingerprint(value.tolist())
    if isinstance(value, type | np.ufunc) or type(value).__name__ == "function":
        return _installed_name(value)
    # Cloning normally keeps only the settings. A class that overrides that may carry fitted state along.
    cloner = getattr(type(value), "__sklearn_clone__", None)
    if hasattr(value, "get_params") and getattr(cloner, "__module__", "sklearn.base") == "sklearn.base":
        output = getattr(value, "_sklearn_output_config", None)
        return [_installed_name(type(value)), fingerprint(value.get_params(deep=False)), fingerprint(output)]
    raise NoFingerprint(type(value).__name__)


def _installed_name(code: Any) -> str:
    module = getattr(code, "__module__", None) or "numpy"
    name = getattr(code, "__qualname__", code.__name__)
    if module == "builtins":
        return str(name)
    location = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    # Code in a script or an editable install can be edited without its version changing.
    if "<" in name or not {"site-packages", "dist-packages"} & set(location.parts):
        raise NoFingerprint(name)
    return f"{module}.{name} {_version(module.partition('.')[0])}"


@cache
def _version(package: str) -> str:
    version = getattr(sys.modules[package], "__version__", None)
    if version is None:
        try:
            version = metadata.version(package)
        except metadata.PackageNotFoundError:
            raise NoFingerprint(package) from None
    return str(version)
