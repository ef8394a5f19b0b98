"""The page for predictions, in two tabs."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def predictions(cases, repeats=1):
    rng = np.random.default_rng(0)
    actual = rng.integers(2, size=cases)
    rows = pd.DataFrame({"row": range(cases), "actual": actual, "prob": 0.3 * actual + 0.7 * rng.random(cases)})
    return pd.concat([rows] * repeats).to_csv(index=False).encode()


def test_a_second_tab_leaves_the_first_tabs_predictions_alone(visit):
    visitor = visit()
    visitor.go_to("Size without training")
    visitor.upload("first.csv", predictions(100, repeats=3))
    visitor.sees("The rows repeat 100 cases")
    second = visitor.second_tab()
    second.sees("first.csv")
    second.upload("second.csv", predictions(150))
    second.sees("On these 150 rows")
    visitor.press("Take each row by itself")
    visitor.sees("each row is taken by itself")
    expect(visitor.main).to_contain_text("On these 300 rows")
    second.page.reload()
    second.sees("On these 150 rows")
