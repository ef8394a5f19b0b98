"""Data to try the product on: one example for each task."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources


@dataclass(frozen=True)
class Example:
    title: str
    file_name: str
    target: str
    credit: str

    def content(self) -> bytes:
        """The example as a file that `read_table` reads."""
        if self.file_name in _FROM_SCIKIT_LEARN:
            return _FROM_SCIKIT_LEARN[self.file_name](self.target)
        return resources.files("splitsize_core.tables").joinpath(self.file_name).read_bytes()


def _digits(target: str) -> bytes:
    from sklearn.datasets import load_digits  # Importing scikit-learn takes a second.

    frame = load_digits(as_frame=True).frame.astype(int).rename(columns={"target": target})
    return str(frame.to_csv(index=False, lineterminator="\n")).encode()


def _diabetes(target: str) -> bytes:
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"target": target})
    return str(frame.to_csv(index=False, lineterminator="\n", float_format="%g")).encode()


_FROM_SCIKIT_LEARN: dict[str, Callable[[str], bytes]] = {"digits.csv": _digits, "diabetes.csv": _diabetes}

EXAMPLES = {
    "adult": Example(
        "Adult: who earns over $50,000 a year",
        "adult.csv.gz",
        "income",
        "Becker and Kohavi 1996, UCI Machine Learning Repository, doi:10.24432/C5XW20, CC BY 4.0. "
        "A header row is added and the spaces after commas are removed.",
    ),
    "digits": Example(
        "Digits: which digit was written",
        "digits.csv",
        "digit",
        "Alpaydin and Kaynak 1998, UCI Machine Learning Repository, as bundled with scikit-learn.",
    ),
    "diabetes": Example(
        "Diabetes: how far it progresses in a year",
        "diabetes.csv",
        "progression",
        "Efron, Hastie, Johnstone and Tibshirani 2004, as bundled with scikit-learn.",
    ),
}
