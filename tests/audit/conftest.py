import numpy as np
import pandas as pd
import pytest

from splitsize_core import audit_split


@pytest.fixture(scope="session")
def audit():
    """Audits a split with a linear model on "outcome"."""

    def run(train, test=None, target="outcome", **options):
        return audit_split(train, test, target, **{"model": "linear", "cache": False, "jobs": 1} | options)

    return run


@pytest.fixture
def parts(made_up):
    rows = made_up(1_000)
    return rows[:750], rows[750:]


@pytest.fixture(scope="session")
def visits():
    """Ten visits of 60 patients. A patient's trait gives them away, and says nothing about anyone else's outcome."""
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 10)
    frame = pd.DataFrame({"patient_id": rng.permutation(60)[patient], "trait": rng.normal(size=60)[patient]})
    frame = frame.assign(dose=rng.normal(size=600), outcome=rng.normal(size=60)[patient] + rng.normal(0, 0.3, 600))
    return frame.round(4).sample(frac=1, random_state=0)


@pytest.fixture(scope="session")
def notice():
    def find(audit, code):
        return next((each for each in audit.notices if each.code == code), None)

    return find
