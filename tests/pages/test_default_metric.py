"""The Data page's list of metrics shows the study's own default."""

import numpy as np
import pandas as pd


def test_the_deviance_is_preselected_and_a_margin_does_not_switch_it(dashboard):
    rng = np.random.default_rng(0)
    age, years = rng.normal(size=800), rng.uniform(0.05, 1, 800).round(2)
    frame = pd.DataFrame({"age": age, "exposure": years, "claims": rng.poisson(0.4 * years * np.exp(0.3 * age))})
    dashboard.upload(frame).workspace.draft.choose_target("claims")
    draft = dashboard.go_to("data").workspace.draft
    assert (dashboard.find("Metric").value, dashboard.find("Column of exposures").value) == ("poisson_d2", "exposure")
    draft.change(margin=0.05)
    assert dashboard.go_to("data").find("Metric").value == "poisson_d2"
    assert dashboard.set("Metric", "mae").workspace.draft.dataset().summary.exposure == "exposure"
    assert "exposure" in dashboard.set("Column of exposures", None).workspace.draft.dataset().features
