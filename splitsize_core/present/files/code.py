"""Python to copy, which carries out a study's strategy and never reports a score that was chosen on."""

import re
import textwrap

from splitsize_core.engine.scheduling.effort import default_grid
from splitsize_core.models.built_in import ENTRIES, MODELS
from splitsize_core.present import sentences
from splitsize_core.present.files.command import audit_call
from splitsize_core.results.findings import Findings
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS
from splitsize_core.stats.metrics.scorers import is_scorer_name
from splitsize_core.tasks import TASKS

_WIDTH = 118
_NO_COMMENT = re.compile(r"[\x00-\x1f]|(?<=coding)[:=]")
_START = """\
import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
{study}
X, y = study.features_and_target()
model = study.estimator  # The model that was measured, with its preparation inside.
grid = {{}}  # To tune it, name some settings, as in {grid}.


def fit(rows):
    if not grid:
        return clone(model).fit(X.iloc[rows], y.iloc[rows])
    search = GridSearchCV(model, grid, scoring=study.scorer, cv=study.cv.within(rows))
    return search.fit(X.iloc[rows], y.iloc[rows]).best_estimator_


"""
_PREDICT = "predictions = study.scorer.predict(final_model, X.iloc[scored])\n"
_STEPS = {
    "cv": """\
# Each fold is fitted and tuned on its own training rows, so no row helps to choose the model that predicts it.
folds = list(study.cv.split())
scored = np.concatenate([held_out for _, held_out in folds])
predictions = np.concatenate([study.scorer.predict(fit(train), X.iloc[held_out]) for train, held_out in folds])
final_model = fit(study.cv.rows)
""",
    "cv_test": f"""\
# Neither fitting nor tuning sees a test row, and the test is scored once.
final_model, scored = fit(study.cv.rows), study.cv.test
{_PREDICT}""",
    "window": f"""\
# Older rows hurt, so each fold and the final model train only on the rows just before those that they predict.
if grid:  # No fold holds a test row, and the test is scored once.
    search = GridSearchCV(model, grid, scoring=study.scorer, cv=study.cv, refit=False)
    model.set_params(**search.fit(X, y).best_params_)
final_model, scored = model.fit(X.iloc[study.cv.rows], y.iloc[study.cv.rows]), study.cv.test
{_PREDICT}""",
    "two parts": f"""\
part = study.assignment()["part"]
final_model, scored = fit(np.flatnonzero(part == "train")), np.flatnonzero(part == "test")
{_PREDICT}""",
    "three parts": f"""\
part = study.assignment()["part"]
train, validation, scored = (np.flatnonzero(part == name) for name in ("train", "validation", "test"))
if grid:  # The validation set chooses the settings, and the test is scored once.
    search = GridSearchCV(model, grid, scoring=study.scorer, cv=[(train, validation)], refit=False)
    model.set_params(**search.fit(X, y).best_params_)
final_model = model.fit(X.iloc[train], y.iloc[train])
{_PREDICT}""",
}
_REPORT = """\
score = study.scorer.score(y.iloc[scored], predictions)
print(f"Score to report: {score:.4g} ± {study.strategy.margin:.2g}")
"""
_REFIT = """\
# The model to ship learns from {rows}, through the last one.
final_model = clone(final_model).fit(X.iloc[study.cv.refit_rows], y.iloc[study.cv.refit_rows])
"""


def code_for(study: Findings) -> str:
    """It runs as it stands in the folder of the study's file. Users' text enters only through `repr`."""
    model, steps = ENTRIES.get(study.curves.chosen or study.settings.model), study.strategy.name
    start = _START.format(study=_study_line(study), grid=model.grid if model else {"model__max_depth": [3, 6]})
    if steps == "split":
        steps = "three parts" if study.chosen.validation else "two parts"
    in_window = study.window is not None and steps == "cv_test"
    if in_window:
        steps = "window"
    if steps in ("three parts", "window"):
        start = start.partition("\n\ndef fit")[0] + "\n"
    code = start + _STEPS[steps] + _REPORT
    if sentences.scheme_words(study.settings).final_step and steps != "cv":
        code += _REFIT.format(rows="the latest rows" if in_window else "every usable row")
    return _remarks(study) + (_with_weights(code) if study.data.is_weighted else code)


def _with_weights(code: str) -> str:
    """Gives the rows' weights to every fit and to the score. A search hands them on to its scorer."""
    code = re.sub(r"(\.(?:fit|score)\(.*y\.iloc\[([\w.]+)\][^)]*)\)", r"\1, sample_weight=weights.iloc[\2])", code)
    code = code.replace(".fit(X, y)", ".fit(X, y, sample_weight=weights)")
    return code.replace("\nmodel = study.estimator", "\nweights = study.sample_weight\nmodel = study.estimator")


def _remarks(study: Findings) -> str:
    """What was decided, and the open warnings, as comments. No line break in a user's text can end a comment."""
    said = [sentences.decided(study), *(f"Warning: {notice.message}" for notice in sentences.open_warnings(study))]
    lines = (line for text in said for line in textwrap.wrap(" ".join(text.split()), _WIDTH, break_on_hyphens=False))
    # Python would read a comment near the top that names an encoding.
    return "".join(f"# {_NO_COMMENT.sub(_escaped, line)}\n" for line in lines)


def _escaped(found: re.Match[str]) -> str:
    return f"\\x{ord(found[0]):02x}"


def _can_be_run_again(study: Findings) -> bool:
    """Only from one file, and with a model and a metric that have names."""
    settings, data = study.settings, study.data
    has_named_metric = study.metric.name in METRICS or is_scorer_name(study.metric.name)
    is_one_file = data.reading.get("format") != "frame" and data.audit is None
    return is_one_file and has_named_metric and {settings.model, *settings.compare} <= MODELS.keys()


def _study_line(study: Findings) -> str:
    settings, default = study.settings, Settings()
    if not _can_be_run_again(study):
        return audit_call(study.data, settings) or "\n# `study` is the study that you already have."
    # The study fills in what it chose, and would choose it again. The rest changes neither the folds nor the margin.
    usual = vars(default) | {
        "model_params": MODELS[settings.model].with_defaults({}),
        # A quantity's default depends on its values and on the other options, so its metric is always named.
        "metric": TASKS[f"{study.data.task}"].default_metric if study.data.classes else None,
        "grid": default_grid(study.data, settings),
        **settings.pick(("compare", "extra_rows", "row_cost", "cases")),
    }
    chosen = {name: value for name, value in vars(settings).items() if value != usual[name]}
    chosen["strategy"] = study.strategy.name
    lines = [repr(study.data.name), *(f"{name}={value!r}" for name, value in chosen.items())]
    return (
        "from splitsize_core import analyze\n\nstudy = analyze(\n" + "\n".join(f"    {line}," for line in lines) + "\n)"
    )
