"""Bytes to table to dataset: reading, column kinds, checks and examples."""

from splitsize_core.data.checks.purposes import Purposes, find_purposes
from splitsize_core.data.columns import column_kinds
from splitsize_core.data.dataset import Dataset, DataSummary
from splitsize_core.data.derived import source_column
from splitsize_core.data.examination import LEAST_ROWS
from splitsize_core.data.examples import EXAMPLES, Example
from splitsize_core.data.from_arrays import dataset_from_arrays
from splitsize_core.data.polars_frames import from_polars
from splitsize_core.data.prediction_tables import named_like_prediction, prepare_predictions, suggest_actual
from splitsize_core.data.preparation import inspect_table, prepare
from splitsize_core.data.reading.read import read_table
from splitsize_core.data.table import Table, find_column, folded
from splitsize_core.data.target_guess import TargetGuess, guess_target

__all__ = [
    "EXAMPLES",
    "LEAST_ROWS",
    "DataSummary",
    "Dataset",
    "Example",
    "Purposes",
    "Table",
    "TargetGuess",
    "column_kinds",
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
