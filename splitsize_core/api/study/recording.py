"""From a dataset and settings to a study."""

from collections.abc import Callable
from dataclasses import replace
from importlib import metadata

from splitsize_core.api.study.result import Study
from splitsize_core.checks.predictions.influential_rows import influential_row_notices
from splitsize_core.datasets.dataset import Dataset, DataSummary
from splitsize_core.datasets.roles import with_exact_names
from splitsize_core.engine.fitting.cache import library_versions
from splitsize_core.engine.fitting.fitter import Fitter, Runtime
from splitsize_core.engine.scheduling.effort import default_grid, estimate_seconds
from splitsize_core.engine.scheduling.measure import Measurements, measure
from splitsize_core.engine.scheduling.schedule import Schedule
from splitsize_core.engine.scheduling.tracker import Progress
from splitsize_core.models.encoding import encode
from splitsize_core.models.handover import OwnObjects
from splitsize_core.models.learner import choose_learners
from splitsize_core.models.study_metric import metric_for
from splitsize_core.results.advice.goals import check_targets
from splitsize_core.results.findings import Record
from splitsize_core.settings import Settings
from splitsize_core.splitting.schemes import divide, scheme_for
from splitsize_core.stats.metrics import choose_metric
from splitsize_core.stats.metrics.losses import out_of_range_notices


def run_study(
    dataset: Dataset,
    settings: Settings,
    runtime: Runtime,
    report: Callable[[Progress], None] = lambda _: None,
    provisionally: Callable[[Study], None] | None = None,
    *,
    source: object = None,
) -> Study:
    """`provisionally` is given a whole answer from the small sizes, while the others are still being fitted.

    `source` is the frame or the paths that the dataset came from.
    """
    data, settings = dataset.summary, settings.change(**dataset.decided)
    settings = with_exact_names(dataset.table, settings).change(kinds=settings.kinds)
    metric = metric_for(settings, dataset)
    check_targets(settings, metric)
    learners = choose_learners(settings, f"{data.task}", metric, len(data.classes))
    own_objects = OwnObjects(
        model=settings.model if learners[0].built_in else learners[0].estimator, metric=settings.metric
    )
    settings = settings.change(
        target=data.target,
        task=data.task,
        positive=data.positive,
        within=data.within,
        metric=metric.name,
        grid=settings.grid or default_grid(data, settings),
        model=learners[0].name,
        model_params=learners[0].params,
        compare=[learner.name for learner in learners[1:]],
        **scheme_for(settings).defaults(dataset, settings),
    )
    scheme = divide(dataset, settings)
    problem = encode(dataset, keep_frame=not all(learner.built_in for learner in learners))

    def record_of(measured: Measurements) -> Record:
        return Record(
            data=data,
            settings=settings,
            evidence=measured.evidence,
            layout=scheme.layout(),
            notices=(*dataset.notices, *measured.notices, *fitter.notices(learners)),
            versions={"splitsize": metadata.version("splitsize"), **library_versions()},
            own_objects=own_objects,
        )

    with Fitter(problem, settings.seed, runtime) as fitter:
        schedule = Schedule(dataset, scheme, settings, metric, learners, fitter, report)
        early = None if provisionally is None else lambda measured: provisionally(Study(record_of(measured)))
        measured, held_out = measure(schedule, early)
    about_rows = influential_row_notices(dataset, metric, held_out.rows, held_out.predictions)
    about_rows += out_of_range_notices(metric, held_out.predictions.min(initial=1))
    record = record_of(replace(measured, notices=(*measured.notices, *about_rows)))
    return Study(record, dataset, source, held_out)


def expected_seconds(data: DataSummary, settings: Settings, threads: int) -> float:
    """Also checks the metric and the models, so that a page can refuse them before a run."""
    metric = choose_metric(settings.metric, f"{data.task}")
    return estimate_seconds(
        data, settings, metric, choose_learners(settings, f"{data.task}", metric, len(data.classes)), threads
    )
