"""The classes that columns' names hold: "yes_prob", "P(low)", "prob_not_churned"."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from splitsize_core.datasets.target import NO, YES
from splitsize_core.tables.table import folded

# Signs are words too, as they tell "<=50K" from ">50K", "-1" from "1" and "A+" from "A-".
_WORD = re.compile(r"[^\W\d_]+|\d+|[<>+≤≥]|(?<![^\W_])-(?=\d)|-(?![^\W_])")
_NEGATIONS = ("no", "not", "non")
_BEFORE_A_CLASS = ("p", "pr", "prob", "proba", "probs", "probability", "class")
_GLUED_BEFORE = ("p", "prob", "proba", "pred", "score")
_AFTER_A_CLASS = ("prob", "pred", "score", "pct", "percent", "conf", "logit", "class")
_SHORTEST_STEM = 4
"""The shortest stem by which "churn" may match "churned". With three letters, "pro" would match "prob"."""
_NOT_STEMS = ("prob", "pred", "model", "score", "class")
_NAMES_REMEMBERED = 1_024
"""The size of a cache. Each column is compared with each class, so 100 classes parse the same names 100,000 times."""


def words_of(text: str) -> list[str]:
    """
    >>> words_of("probYes"), words_of("P(>50K)"), words_of("p_1.0")
    (['prob', 'yes'], ['p', '>', '50', 'k'], ['p', '1'])
    """
    return list(_words_of(text))


@lru_cache(maxsize=_NAMES_REMEMBERED)
def _words_of(text: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"(?<=\d)\.0+\b", "", text))
    return tuple(_WORD.findall(folded(spaced)))


def parallel_names(names: Mapping[str, str], labels: list[str]) -> list[dict[str, str]]:
    """Sets of columns whose names are alike but for a class, with one for every class.

    >>> parallel_names({"a": "m1_p0", "b": "m2_p0", "c": "m1_p1"}, ["0", "1"])
    [{'a': '0', 'c': '1'}]
    """
    by_pattern: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for column, name in names.items():
        text = "".join(words_of(name))
        for label in labels:
            for found in re.finditer(f"(?=({re.escape(''.join(words_of(label)))}))", text):
                by_pattern[text[: found.start(1)], text[found.end(1) :]][column] = label
    # A class usually ends a name, and the model's own number or letter starts it.
    patterns = sorted(by_pattern, key=lambda pattern: len(pattern[1]))
    return [by_pattern[pattern] for pattern in patterns if sorted(by_pattern[pattern].values()) == sorted(labels)]


def shortened_names(names: Mapping[str, str], labels: list[str]) -> dict[str, str]:
    """One model's columns where a name or its class is cut short: "p_lo" for "low", or "p_benign" for "B".

    Empty unless every class has one.
    """
    words = {column: set(words_of(name)) for column, name in names.items()}
    shared, found = set.intersection(*words.values()), {}
    for column, own in words.items():
        telling = [word for word in own - shared if word.isalpha()]
        matching = [
            label
            for label in labels
            if any(word.startswith(part) or part.startswith(word) for word in telling for part in words_of(label))
        ]
        if len(matching) == 1:
            found[column] = matching[0]
    return found if sorted(found.values()) == sorted(labels) else {}


def named_class(name: str, labels: list[str], target: str) -> str | None:
    """The one class that a name holds, if any.

    >>> named_class("prob_not_churn", ["churned", "stayed"], "status"), named_class("model_0", ["0", "1"], "y")
    ('stayed', None)
    """
    words = words_of(name)
    glued = {start + "".join(words_of(label)): label for start in _GLUED_BEFORE for label in labels if len(label) > 1}
    if len(words) == 1 and words[0] in glued and words[0] not in map(folded, labels):
        return glued[words[0]]
    for spellings, by_stem in (({label: [label] for label in labels}, False), (_synonyms(labels, target), True)):
        places = [
            (start, start + len(wanted), label)
            for label, texts in spellings.items()
            for wanted in map(words_of, texts)
            for start in range(len(words))
            if _stands_at(words, start, wanted, by_stem=by_stem)
        ]
        meant = {
            _opposite(label, labels) if start and words[start - 1] in _NEGATIONS else label
            for start, end, label in places
            # "very low" holds "low", and means only itself.
            if not any(first <= start and end <= last and last - first > end - start for first, last, _ in places)
        }
        if meant:
            return meant.pop() if len(meant) == 1 else None
    return None


def _synonyms(labels: list[str], target: str) -> dict[str, list[str]]:
    """Where the classes are yes and no in any spelling, "true" and the target's own name both mean yes."""
    spellings = {label: [label] for label in labels}
    plain = {"".join(words_of(label)): label for label in labels}
    yes, no = ([plain[word] for word in meaning if word in plain] for meaning in (YES, NO))
    if len(labels) == 2 and len(yes) == len(no) == 1:
        subject = " ".join(word for word in words_of(target) if word not in ("is", "has", "actual", "true", "y"))
        spellings[yes[0]] += ["yes", "true", "positive", "pos", "1", subject]
        spellings[no[0]] += ["no", "false", "negative", "neg", "0"]
    return spellings


def _stands_at(words: list[str], start: int, wanted: list[str], *, by_stem: bool) -> bool:
    found = words[start : start + len(wanted)]
    if not wanted or len(found) < len(wanted):
        return False
    following = words[start + 1] if start + 1 < len(words) else ""
    scored = following in _BEFORE_A_CLASS or following.startswith(_AFTER_A_CLASS)
    if len(wanted) == 1 and not (start and words[start - 1] in _BEFORE_A_CLASS):
        # The "a" of "model_a" and the "1" of "run_1_prob" count models, not classes.
        is_counter = wanted[0].isdigit() or (len(wanted[0]) == 1 and wanted[0].isascii())
        if is_counter and (start or not scored):
            return False
        # The "no" of "no_tuning" belongs to the word after it.
        if wanted == ["no"] and following.isalpha() and not scored:
            return False
    return all(_same_stem(*pair) if by_stem else pair[0] == pair[1] for pair in zip(found, wanted, strict=True))


def _same_stem(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    is_stem = shorter.isalpha() and len(shorter) >= _SHORTEST_STEM and shorter not in _NOT_STEMS
    return word == other or (is_stem and longer.startswith(shorter))


def _opposite(label: str, labels: list[str]) -> str | None:
    return labels[1 - labels.index(label)] if len(labels) == 2 else None
