"""A study as JSON, and back."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.present import sentences, tables
from splitsize_core.results.findings import Findings, Record
from splitsize_core.results.migration import migrated

FORMAT = 2
_RECORD = TypeAdapter(Record)
_ANYTHING: TypeAdapter[Any] = TypeAdapter(Any)
# Measurements must be read back, so an infinite number is written as "Infinity".
_EXACTLY: TypeAdapter[Any] = TypeAdapter(Any, config=ConfigDict(ser_json_inf_nan="strings"))


def plain(value: Any) -> Any:
    """Only JSON's own types, with null for any number that is not finite."""
    return json.loads(_ANYTHING.dump_json(value))


def as_text(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=1, allow_nan=False)


def inspection(data: DataSummary, notices: Iterable[Notice]) -> dict[str, Any]:
    shown = [{key: value for key, value in plain(each).items() if key != "forwarded"} for each in notices]
    return {"format": FORMAT, "data": plain(data), "notices": shown}


def to_document(study: Findings) -> dict[str, Any]:
    record, confidence = study.record, study.settings.confidence
    curves = {
        label: tables.training_lines(study.curves, points, confidence) for label, points in study.curves.models.items()
    }
    document = inspection(study.data, sentences.notices(study)) | plain(
        {
            "settings": study.settings,
            "verdict": " ".join(sentences.verdict(study)),
            "complete": study.complete,
            "strategy": sentences.chosen_strategy(study),
            "strategies": tables.strategies(study),
            "training_curve": curves[study.model_label],
            "holdout_curve": tables.holdout_curve(study),
            "baseline": {
                "name": study.curves.baseline_name,
                "mean": study.curves.baseline.mean,
                "model_lead": study.over_baseline._asdict(),
            },
            "periods": tables.periods(study),
            "outlook": study.outlook,
            "window": study.window,
            "sites": study.sites,
            "by_row": study.by_row,
            "recommendation": study.recommendation,
            "adopted": study.adopted,
            "alternatives": study.alternatives,
            "enough": None if study.loses_to_baseline else {**asdict(study.enough), "tolerance": study.tolerance},
            "more_data": study.more_data,
            "models": study.models,
            "reliance": study.reliance,
            "yardstick": study.yardstick,
            "claim": study.claim,
            "calibration": study.calibration,
            "selection": study.selection,
            "segments": study.segments,
            "forecast": study.forecast.to_dict("records"),
            "comparisons": [{**asdict(each), "training_curve": curves[each.model]} for each in study.comparisons],
            "versions": record.versions,
            "measurements": _measurements(record),
            # Not every tool that stores JSON keeps the order of an object's keys.
            "order": {"classes": list(study.data.classes), "models": list(study.curves.models)},
        }
    )
    return dict(document | {"checksum": _checksum(document)})


def _measurements(record: Record) -> dict[str, Any]:
    kept = {"evidence": record.evidence, "layout": record.layout, "notices": record.notices}
    return dict(json.loads(_EXACTLY.dump_json(kept)))


def from_document(content: bytes, name: str) -> Record:
    def damaged(how: str) -> SplitsizeError:
        return SplitsizeError(f"{name} is damaged or is not a saved study: {how}. Save the study again from its data.")

    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise damaged("it is not complete JSON") from None
    version = document.get("format") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise SplitsizeError(
            f"{name} was saved by a newer splitsize, in format {version}; this one reads format {FORMAT}. "
            "Upgrade splitsize to open it."
        )
    if not isinstance(version, int) or version < 1 or "checksum" not in document:
        raise damaged("it lacks a study's format number or checksum")
    if document.pop("checksum") != _checksum(document):
        raise damaged("its content has changed since it was saved")
    try:
        parts = {key: document[key] for key in ("data", "settings", "versions")} | document["measurements"]
        for field, holder in (("classes", parts["data"]), ("models", parts["evidence"]["curves"])):
            holder[field] = {key: holder[field][key] for key in document["order"][field]}
        return _RECORD.validate_python(migrated(parts, version))
    except (ValidationError, KeyError, TypeError):
        raise damaged("its measurements cannot be read") from None


def _checksum(document: dict[str, Any]) -> str:
    """Unchanged by a tool that only reformats the JSON, sorts its keys or writes 1.0 as 1."""
    same_numbers = json.loads(json.dumps(document), parse_int=float)
    return hashlib.sha256(json.dumps(same_numbers, sort_keys=True).encode()).hexdigest()
