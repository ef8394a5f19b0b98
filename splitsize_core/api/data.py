"""Bytes to table to dataset: reading, column kinds, checks and examples."""

from splitsize_core.api.post.arrays import dataset_from_arrays
from splitsize_core.checks.examination import LEAST_ROWS
from splitsize_core.checks.preparation import inspect_table, prepare
from splitsize_core.checks.purposes import Purposes, find_purposes
from splitsize_core.datasets.dataset import Dataset, DataSummary
from splitsize_core.datasets.predictions.prediction_tables import (
    named_like_prediction,
    prepare_predictions,
    suggest_actual,
)
from splitsize_core.datasets.target_guess import TargetGuess, guess_target
from splitsize_core.tables.derived import source_column
from splitsize_core.tables.examples import EXAMPLES, Example
from splitsize_core.tables.profiles import column_profiles
from splitsize_core.tables.reading.read import read_table
from splitsize_core.tables.reading.typed_tables import from_polars
from splitsize_core.tables.table import Table, find_column, folded

__all__ = [
    "EXAMPLES",
    "LEAST_ROWS",
    "DataSummary",
    "Dataset",
    "Example",
    "Purposes",
    "Table",
    "TargetGuess",
    "column_profiles",
    "dataset_from_arrays",
    "find_column",
    "find_purposes",
    "folded",
    "from_polars",
    "guess_target",
    "inspect_table",
    "named_like_prediction",
    "prepare",
    "prepare_predictions",
    "read_table",
    "source_column",
    "suggest_actual",
]
