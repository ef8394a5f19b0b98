"""Installs the project, and any extras named, with XGBoost's CPU build: 6 MB in place of 470 MB.

pip cannot be told that one package stands in for another, so the dependencies are installed apart from the project.
"""

import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
PIP_INSTALL = [sys.executable, "-m", "pip", "install", "--quiet"]


def requirements_of(extra: str) -> list[str]:
    found = []
    for line in PROJECT["optional-dependencies"][extra]:
        other_extra = line.removeprefix("splitsize[").removesuffix("]")
        found += requirements_of(other_extra) if line.startswith("splitsize[") else [line]
    return found


requirements = [*PROJECT["dependencies"], *(line for extra in sys.argv[1:] for line in requirements_of(extra))]
# macOS has no CPU build, and needs none. Beside the full build, the CPU one would overwrite its files.
if sys.platform != "darwin" and not any(metadata.distributions(name="xgboost")):
    requirements = [line.replace("xgboost", "xgboost-cpu") for line in requirements]
sys.exit(
    subprocess.call([*PIP_INSTALL, *requirements]) or subprocess.call([*PIP_INSTALL, "--no-deps", "--editable", "."])
)
