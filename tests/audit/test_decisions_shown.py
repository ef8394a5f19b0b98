"""An audit's JSON holds what it was asked, and what it decided."""

from sklearn.tree import DecisionTreeClassifier

from splitsize_core import audit_split


def test_copies_flatter_a_tree_unless_they_are_said_to_be_separate_cases(made_up):
    rows = made_up()
    given = {"model": DecisionTreeClassifier(), "cache": False, "jobs": 1}
    copied = audit_split(rows[:450], rows[350:], "outcome", **given).to_dict()
    kept = audit_split(rows[:450], rows[350:], "outcome", by="row", duplicates="keep", **given).to_dict()
    assert (copied["flatters"], kept["flatters"]) == (True, False)
    assert (kept["settings"]["by"], kept["settings"]["duplicates"]) == ("row", "keep")
