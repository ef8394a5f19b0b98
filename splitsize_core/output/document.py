"""A study as JSON, and back."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, fields, is_dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from splitsize_core.advice.findings import Findings, Record
from splitsize_core.data import DataSummary
from splitsize_core.errors import ADDED_LATER, Notice, SplitsizeError
from splitsize_core.output import sentences, tables

FORMAT = 1
# Fields that format 1 knows by another name.
_SAVED_AS = {"sd_per_row": "ladder", "refit_degrees_of_freedom": "refit_freedom", "error_influence": "one_error"}
_RECORD = TypeAdapter(Record)
_ANYTHING: TypeAdapter[Any] = TypeAdapter(Any)


def plain(value: Any) -> Any:
    """Only JSON's own types, with null for any number that is not finite."""
    return json.loads(_ANYTHING.dump_json(value))


def as_text(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=1, allow_nan=False)


def inspection(data: DataSummary, notices: Iterable[Notice]) -> dict[str, Any]:
    return dict(plain({"format": FORMAT, "data": data, "notices": list(notices)}))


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
            "enough": {**asdict(study.enough), "tolerance": study.tolerance},
            "more_data": study.more_data,
            "models": study.models,
            "reliance": study.reliance,
            "yardstick": study.yardstick,
            "claim": study.claim,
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
    """A field added since format 1 is left out while it is unused, so an older study is saved again as it was."""
    kept = {"evidence": record.evidence, "layout": record.layout, "notices": record.notices}
    return {name: _without_unused(value, plain(value)) for name, value in kept.items()}


def _without_unused(original: Any, dumped: Any) -> Any:
    if isinstance(original, tuple):
        return [_without_unused(*pair) for pair in zip(original, dumped, strict=True)]
    if isinstance(original, dict):
        return {key: _without_unused(value, dumped[key]) for key, value in original.items()}
    if not is_dataclass(original):
        return dumped
    values = {item: getattr(original, item.name) for item in fields(original)}
    used = [item for item, value in values.items() if item.metadata != ADDED_LATER or value != item.default]
    return {_SAVED_AS.get(item.name, item.name): _without_unused(values[item], dumped[item.name]) for item in used}


def _with_field_names(saved: Any) -> Any:
    if isinstance(saved, list):
        return [_with_field_names(item) for item in saved]
    if not isinstance(saved, dict):
        return saved
    names = {old: new for new, old in _SAVED_AS.items()}
    return {names.get(key, key): _with_field_names(value) for key, value in saved.items()}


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
    if version != FORMAT or "checksum" not in document:
        raise damaged("it lacks a study's format number or checksum")
    if document.pop("checksum") != _checksum(document):
        raise damaged("its content has changed since it was saved")
    try:
        parts = {key: document[key] for key in ("data", "settings", "versions")} | _with_field_names(
            document["measurements"]
        )
        for name, holder in (("classes", parts["data"]), ("models", parts["evidence"]["curves"])):
            holder[name] = {key: holder[name][key] for key in document["order"][name]}
        return _RECORD.validate_python(parts)
    except (ValidationError, KeyError, TypeError):
        raise damaged("its measurements cannot be read") from None


def _checksum(document: dict[str, Any]) -> str:
    """Unchanged by a tool that only reformats the JSON, sorts its keys or writes 1.0 as 1."""
    same_numbers = json.loads(json.dumps(document), parse_int=float)
    return hashlib.sha256(json.dumps(same_numbers, sort_keys=True).encode()).hexdigest()
