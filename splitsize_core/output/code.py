"""Python to copy, which carries out a study's strategy and never reports a score that was chosen on."""

from collections.abc import Mapping

from splitsize_core.advice.findings import Findings
from splitsize_core.modeling.metrics import DEFAULT_METRIC, METRICS
from splitsize_core.modeling.metrics.scorers import is_scorer_name
from splitsize_core.modeling.models import MODELS
from splitsize_core.scheduling.effort import default_grid
from splitsize_core.settings import Settings

_START = """\
import numpy as np
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from {module} import {estimator}
from splitsize_core import analyze, size_holdout

{study}
X, y = study.features_and_target()
prepare = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore", max_categories=50), make_column_selector(dtype_include="category")),
    remainder=Pipeline([("fill", SimpleImputer()), ("scale", StandardScaler())]),
    sparse_threshold=0,
)
# Put your own model and grid here.
model = Pipeline([("prepare", prepare), ("model", {estimator}({arguments}))])
grid = {grid}
"""
_TUNED = """
def tuned(rows):
    search = GridSearchCV(model, grid, scoring={scorer}, cv=study.cv.within(rows))
    return search.fit(X.iloc[rows], y.iloc[rows])

"""
_STEPS = {
    "cv": _TUNED
    + """\
# Each fold is tuned on its own training rows, so no row helps to choose the model that predicts it.
folds = list(study.cv.split())
scored = np.concatenate([held_out for _, held_out in folds])
predictions = np.concatenate([tuned(train).{predict} for train, held_out in folds])
final_model = tuned(study.cv.rows)
""",
    "cv_test": _TUNED
    + """\
# The search sees no test row, and the test is scored once.
final_model, held_out = tuned(study.cv.rows), study.cv.test
scored, predictions = held_out, final_model.{predict}
""",
    "split": """
part = study.assignment()["part"]
train, validation, held_out = (np.flatnonzero(part == name) for name in ("train", "validation", "test"))
{choose}final_model = model.fit(X.iloc[train], y.iloc[train])
scored, predictions = held_out, final_model.{predict}
""",
}
_CHOOSE = """\
search = GridSearchCV(model, grid, scoring={scorer}, cv=[(train, validation)], refit=False).fit(X, y)
model.set_params(**search.best_params_)
"""
_REPORT = """\
score = size_holdout(y.iloc[scored], predictions, metric={metric}, {scoring}).score.mean
print(f"Score to report: {{score:.4g}} ± {{study.strategy.margin:.2g}}")
"""
_REFIT = """\
every_row = np.union1d(study.cv.rows, study.cv.test)
final_model = final_model.best_estimator_.fit(X.iloc[every_row], y.iloc[every_row])
"""
_PREDICT = {
    "binary": "predict_proba(X.iloc[held_out])[:, 1]",
    "multiclass": "predict_proba(X.iloc[held_out])",
    "regression": "predict(X.iloc[held_out])",
}


def code_for(study: Findings) -> str:
    """It runs as it stands in the folder of the study's file. Users' text enters only through `repr`."""
    task, settings, strategy = f"{study.data.task}", study.settings, study.strategy.name
    model = MODELS.get(settings.model, MODELS[Settings.model])
    example = model.example(
        "Regressor" if task == "regression" else "Classifier", model.with_defaults(settings.model_params)
    )
    scorer, metric = repr(study.metric.scorers.get(task, study.metric.name)), repr(study.metric.name)
    if _has_own_scorer(study):
        scorer = metric = "scorer"
    scoring: dict[str, object] = {"task": task}
    scoring |= {"positive": 1} if task == "binary" else {}
    scoring |= {
        name: getattr(settings, name)
        for name in study.metric.settings_used(task)
        if getattr(settings, name) != getattr(Settings, name)
    }
    choose = _CHOOSE.format(scorer=scorer) if study.chosen.validation else ""
    code = _START.format(
        module=example.module,
        estimator=example.name,
        arguments=_keywords(example.arguments),
        grid={f"model__{name}": values for name, values in example.grid.items()},
        study=_study_line(study),
    )
    code += _STEPS[strategy].format(scorer=scorer, predict=_PREDICT[task], choose=choose)
    code += _REPORT.format(metric=metric, scoring=_keywords(scoring))
    return code + _REFIT if strategy == "cv_test" and study.scheme.final_step else code


def _has_own_scorer(study: Findings) -> bool:
    return study.metric.name not in METRICS and not is_scorer_name(study.metric.name)


def _study_line(study: Findings) -> str:
    settings, default = study.settings, Settings()
    if _has_own_scorer(study):
        return (
            "# `study` is what your call of analyze returned, and `scorer` the scorer that you gave it.\n"
            "# Here any classes are numbered from 0, and 1 is the positive one."
        )
    if study.data.reading.get("format") == "frame" or not {settings.model, *settings.compare} <= MODELS.keys():
        return "# `study` is what your call of analyze returned."
    # The study fills in what it chose, and would choose it again. The rest changes neither the folds nor the margin.
    usual = vars(default) | {
        "model_params": MODELS[settings.model].with_defaults({}),
        "metric": DEFAULT_METRIC[f"{study.data.task}"],
        "grid": default_grid(study.data, settings),
        **settings.pick(("compare", "extra_rows", "row_cost")),
    }
    chosen = {name: value for name, value in vars(settings).items() if value != usual[name]}
    chosen["strategy"] = study.strategy.name
    lines = [repr(study.data.name), *(f"{name}={value!r}" for name, value in chosen.items())]
    return "study = analyze(\n" + "\n".join(f"    {line}," for line in lines) + "\n)"


def _keywords(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
