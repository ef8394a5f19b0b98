"""What the score of a given split rests on."""

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score


def test_the_audit_names_the_column_with_scikit_learns_score_without_it(audit, parts):
    train, test = (part.drop(columns="colour") for part in parts)
    found = audit(train, test, model=LogisticRegression())
    scores = LogisticRegression().fit(train[["b"]], train["outcome"]).predict_proba(test[["b"]])[:, 1]
    first = found.reliance[0]
    assert first.column == found.to_dict()["reliance"][0]["column"] == "a" and 0 < first.low < first.loss
    assert first.score_without == pytest.approx(roc_auc_score(test["outcome"], scores), abs=1e-3)
    assert f'rests most on "a" (AUC {first.score_without:.2f} without it)' in found.verdict
