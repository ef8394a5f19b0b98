import numpy as np
import pytest
from scipy import stats

from benchmarks.peers import corrected_resampled_t, t_over_folds
from benchmarks.store import Store


def test_the_peers_are_students_interval_and_one_half_as_wide_again():
    scores = np.array([0.81, 0.84, 0.79, 0.88, 0.83])
    plain = t_over_folds(scores)
    assert plain[1:] == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())
    # With five folds, (1/5 + 1/4) / (1/5) is 1.5 squared.
    assert corrected_resampled_t(scores).margin == pytest.approx(1.5 * plain.margin)


def test_a_store_gives_back_finished_work_without_doing_it_again(tmp_path, study):
    store = Store(tmp_path).within("a file", "linear")
    store.study("first", lambda: (study, {"shipped": 0.9}))
    kept, facts = store.study("first", lambda: pytest.fail("it was run again"))
    assert facts == {"shipped": 0.9}
    assert kept.training_curve.equals(study.training_curve)
