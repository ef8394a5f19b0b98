"""Leaks that are exact up to rounding, and the very strong columns that must not be taken for them."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.checks.leaks.formulas import find_formula
from splitsize_core.checks.leaks.search import find_leaks, find_marks
from splitsize_core.tasks import Outcome, task_for


class Draws:
    """Made-up columns. `a`, `b` and `c` are as they would be stored, rounded from values that the file lacks."""

    def __init__(self, rows):
        self.rng = rng = np.random.default_rng(rows)
        self.rows = rows
        self.true_a, self.true_b, self.true_c = (
            rng.lognormal(3, 0.7, rows),
            rng.lognormal(2, 0.7, rows),
            self.noise(10) + 50,
        )
        self.a, self.b, self.c = self.true_a.round(2), self.true_b.round(1), self.true_c.round(1)
        self.count, self.day, self.side = (rng.integers(0, most, rows) for most in (12, 700, 2))
        self.home, self.away, self.wait = (rng.poisson(mean, rows) for mean in (1.5, 1.2, 6))
        self.rate = rng.choice([0, 5, 10, 20], rows)
        self.price = (100 + self.noise(1).cumsum()).round(2)
        self.growing = rng.gamma(5, 1, (2, rows)).cumsum(axis=1).round(1)
        self.state = (np.arange(rows) // 30 % 2).astype(bool)

    def noise(self, size):
        return self.rng.normal(0, size, self.rows)


def dates(days):
    return pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D")


def lag(values):
    return pd.Series(values, dtype=float).shift().to_numpy()


def bands(values, cuts):
    return np.array(list("mdxa"))[np.digitize(values, cuts)]


LEAKS = {
    "a product": lambda d: ({"p": d.a, "q": d.b}, (d.true_a * d.true_b / 10).round(1)),
    "a ratio with a power": lambda d: ({"p": d.a, "q": d.c}, (1e4 * d.a / d.c**2).round(1)),
    "a bill with a discount": lambda d: ({"p": d.a, "q": d.count, "r": d.rate}, d.a * d.count * (1 - d.rate / 100)),
    "a bill with postage": lambda d: ({"p": d.a, "q": d.count, "r": d.b}, d.a * d.count + d.b),
    "a margin": lambda d: ({"p": d.c, "q": d.b}, (100 * (d.c - d.b) / d.c).round(1)),
    "a total of counts": lambda d: ({"p": d.home, "q": d.away, "r": d.wait}, 1.0 * (d.home + d.away + d.wait)),
    "a wait": lambda d: ({"p": dates(d.day), "q": dates(d.day + d.wait)}, 1.0 * d.wait),
    "days late, or 0": lambda d: ({"p": dates(d.day + 15), "q": dates(d.day + d.a // 1)}, np.maximum(d.a // 1 - 15, 0)),
    "a logarithm": lambda d: ({"p": np.log(d.a).round(3)}, d.a),
    "another unit": lambda d: ({"p": (1.8 * d.true_c + 32).round()}, d.c),
    "a rank": lambda d: ({"p": pd.Series(-d.a).rank()}, d.a),
    "a range of the target": lambda d: ({"p": pd.Categorical(bands(d.c, [44, 50, 56]))}, d.c),
    "a winner or a draw": lambda d: ({"p": d.home, "q": d.away}, bands(d.home - d.away, [0, 1])),
    "a grade from weighted marks": lambda d: ({"p": d.c, "q": d.count}, bands(0.4 * d.c + d.count, [23, 28])),
    "a limit on a ratio": lambda d: ({"p": d.a, "q": d.b}, d.a / d.b > 3),
    "paid late": lambda d: ({"p": dates(d.day), "q": dates(d.day + d.wait)}, d.wait > 6),
    "a sign": lambda d: ({"p": d.c - 50}, d.true_c > 50),
    "other labels": lambda d: ({"p": pd.Categorical(bands(d.side, [1]))}, d.side > 0),
}
HONEST = {
    "a law with 1% of noise": lambda d: ({"p": d.a, "q": d.c}, (d.a * d.c * (1 + d.noise(0.01))).round(2)),
    "a close estimate": lambda d: ({"p": (d.c + d.noise(0.3)).round(2)}, d.c),
    "the larger part of a total": lambda d: ({"p": d.c}, d.c + d.wait),
    "classes far apart": lambda d: ({"p": d.noise(1) + 5 * d.side}, d.side > 0),
    "skewed classes far apart": lambda d: ({"p": np.exp(d.noise(0.3) + 1.5 * d.side)}, d.side > 0),
    "classes apart in a difference": lambda d: ({"p": d.c + d.noise(1) + 6 * d.side, "q": d.c}, d.side > 0),
    "a pass mark with luck": lambda d: ({"p": d.c, "q": d.a}, d.c + d.a + d.noise(5) > 72),
    "price tiers": lambda d: ({"p": d.rate}, 4 * d.rate + d.noise(1.5)),
    "days when the shop is shut": lambda d: ({"p": d.count > 1}, d.a * (d.count > 1)),
    "yesterday's price": lambda d: ({"p": lag(d.price), "q": lag(lag(d.price))}, d.price),
    "yesterday's rate, which seldom moves": lambda d: (
        {"p": lag(d.price[np.arange(d.rows) // 30])},
        d.price[np.arange(d.rows) // 30],
    ),
    "the state a moment ago": lambda d: ({"p": lag(d.state)}, d.state),
    "two things that grow": lambda d: ({"p": d.growing[0], "q": dates(np.arange(d.rows))}, d.growing[1]),
}


def table(draws, columns):
    frame = pd.DataFrame(columns).assign(m=draws.noise(5).round(2), n=draws.rng.integers(1, 6, draws.rows))
    return frame.astype({name: float for name in frame if frame[name].dtype.kind in "ib"})


def outcome(y):
    if y.dtype.kind == "f":
        return Outcome.of(y)
    labels, codes = np.unique(y, return_inverse=True)
    return Outcome(task_for(labels), codes)


def leaks(frame, y, groups=None, times=None):
    return find_leaks(frame, outcome(y), groups, np.arange(len(y)), None, times)


@pytest.mark.parametrize("name", LEAKS)
def test_an_exact_leak_is_found_in_a_small_file_in_any_order_of_columns(name):
    columns, y = LEAKS[name](draws := Draws(120))
    frame = table(draws, columns)
    assert leaks(frame, y) == leaks(frame.iloc[:, ::-1], y) == [tuple(columns)]


@pytest.mark.parametrize("name", LEAKS)
def test_gaps_and_typing_errors_do_not_hide_a_leak(name):
    columns, y = LEAKS[name](draws := Draws(600))
    frame = table(draws, columns)
    frame["p"] = frame["p"].mask(draws.rng.random(600) < 0.1)
    y[:3] = y[3:6]
    if frame["p"].dtype.kind == "f":
        frame.loc[6:8, "p"] *= 100
    assert leaks(frame, y) == [tuple(columns)]


@pytest.mark.parametrize("rows", [120, 600])
@pytest.mark.parametrize("name", HONEST)
@pytest.mark.many_cases
def test_a_column_that_is_only_very_strong_is_no_leak(name, rows):
    columns, y = HONEST[name](draws := Draws(rows))
    assert leaks(table(draws, columns), y) == []


def test_of_yesterdays_price_and_the_change_since_only_the_change_is_a_leak():
    draws = Draws(300)
    frame = table(draws, {"yesterday": lag(draws.price), "change": (draws.price - lag(draws.price)).round(2)})
    assert leaks(frame, draws.price) == leaks(frame[::-1], draws.price[::-1]) == [("change",)]


def test_the_times_show_a_lag_and_a_trend_in_shuffled_rows():
    draws = Draws(600)
    order = draws.rng.permutation(600)
    frame = table(draws, {"before": lag(draws.state), "trend": draws.growing[0]}).iloc[order]
    assert leaks(frame, draws.state[order]) == [("before",)]
    for y in (draws.state, draws.growing[1], np.arange(600) > 400):
        assert leaks(frame, y[order], times=order) == []


def test_a_few_hospitals_do_not_hide_a_leak_and_a_few_patients_do_not_make_one():
    draws = Draws(400)
    y, hospitals, rows = draws.side > 0, np.arange(400) // 100, np.arange(400)
    frame = table(draws, {"discharge": np.where(y & (draws.count > 3), draws.a, np.nan)})
    assert find_marks(frame, outcome(y), hospitals, rows) == {"discharge": ("filled", '"True"')}
    patients = rows // 25
    frame = table(draws, {"height": 160 + patients, "scan": np.where(patients > 12, draws.a, np.nan)})
    assert leaks(frame, patients > 7, patients) == []
    assert find_marks(frame, outcome(patients > 7), patients, rows) == {}


def test_an_amount_worked_out_from_a_mark_goes_with_it():
    draws = Draws(500)
    y, rows = draws.side > 0, np.arange(500)
    spent = draws.a * y * (draws.count > 0)
    frame = table(
        draws, {"spent": spent, "share": (spent + 1) / draws.c, "income": draws.c, "score": draws.noise(1) + 5 * y}
    )
    assert find_marks(frame, outcome(y), rows, rows) == {
        "share": ("high", '"True"'),
        "spent": ("other than 0", '"True"'),
    }


def test_a_category_that_is_nearly_always_right_is_no_leak_even_with_a_second():
    draws = Draws(2_000)
    odd = (draws.count == 0) & (draws.day < 100)
    frame = table(draws, {"smell": pd.Categorical(draws.count), "spores": odd})
    assert leaks(frame, (draws.count > 5) | odd) == []


def test_many_terms_that_memorise_a_few_subjects_are_no_formula():
    rng = np.random.default_rng(0)
    subject, traits, age = np.repeat(np.arange(40), 8), rng.normal(size=(40, 3)), rng.normal(size=320)
    numbers = {"age": age} | {f"trait {at}": traits[subject, at] for at in range(3)}
    assert find_formula(numbers, (traits[:, 0] + rng.normal(size=40))[subject] + 0.3 * age) is None
