"""Phrases that messages about data share."""

from collections.abc import Iterable


def quoted(text: object, longest: int = 60) -> str:
    shown = str(text).replace("\r", " ").replace("\n", " ")
    return f'"{shown}"' if len(shown) <= longest else f'"{shown[: longest - 1]}…"'


def joined(phrases: Iterable[str], word: str = "and", most: int = 5) -> str:
    """A list as in a sentence, cut short where it is long.

    >>> joined("abcd", most=2)
    'a, b and 2 more'
    """
    items = list(phrases)
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def listed(names: Iterable[object], word: str = "and", most: int = 5) -> str:
    return joined(map(quoted, names), word, most)


def plural_of(word: str) -> str:
    return {"person": "people", "company": "companies"}.get(word, f"{word}s")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or plural_of(noun)}"


def whole_percent(fraction: float) -> str:
    """A share, with decimals only where it would otherwise read as none or as all.

    >>> whole_percent(0.2654), whole_percent(0.00172), whole_percent(0.9971), whole_percent(1)
    ('27%', '0.2%', '99.7%', '100%')
    """
    places = next((count for count in range(6) if 0 < round(100 * fraction, count) < 100), 0)
    return f"{fraction:.{places}%}"


def exact_number(value: float) -> str:
    """A number with every digit that it has, so that it can be typed back as a code for missing."""
    return repr(float(value)).removesuffix(".0")


def class_words(column: object, label: object) -> str:
    """
    >>> class_words("Churn", "Yes"), class_words("income", ">50K")
    ('Churn = Yes', 'income = ">50K"')
    """
    return f"{column} = {label if str(label)[:1].isalnum() else quoted(label)}"
