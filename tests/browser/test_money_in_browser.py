"""Money on "Would more data help?"."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_money_is_folded_away_and_then_decides_the_purchase(visit):
    visitor, rng = visit(), np.random.default_rng(0)
    X = rng.normal(size=(600, 20))
    died = X.sum(axis=1) / 3 + rng.logistic(size=600) > 2.5
    visitor.finish(pd.DataFrame(X).add_prefix("x").assign(outcome=np.where(died, "yes", "no")))
    visitor.go_to("Would more data help?")
    expect(visitor.box("Value of a caught case")).to_be_hidden()
    visitor.enter("Price of a row", "40")
    visitor.sees("To break even, each 0.01 of AUC")
    visitor.unfold("Put it in money")
    visitor.enter("Cases to decide", "100000")
    visitor.enter("Value of a caught case", "100")
    visitor.enter("Cost of acting on a case", "200")
    visitor.sees("acting could never pay")
    visitor.enter("Cost of acting on a case", "20")
    visitor.sees("Buy about")
    visitor.chart("purchase")
    visitor.enter("Cost of acting on a case", "")
    visitor.sees("To break even, each 0.01 of AUC")
