"""What a column's name says about it."""

import re

ID_WORDS = ("id", "uuid", "guid", "key", "#", "no", "nr", "nbr", "num", "number", "index", "idx")
BIRTH_WORDS = {"birth", "birthday", "birthdate", "dob", "born", "built"}
# Things of which one can have none: counts, money, time spent, and what is used or produced. All are singular.
CAN_BE_NONE = {
    *("n", "num", "number", "nb", "no", "count", "cnt", "quantity", "qty", "amount", "amt", "total", "sum", "unit"),
    *("visit", "visitor", "claim", "order", "item", "customer", "click", "view", "call", "step", "point", "trip"),
    *("income", "salary", "wage", "pay", "paid", "payment", "earning", "bonus", "pension", "benefit", "tip"),
    *("sale", "sold", "revenue", "profit", "gain", "loss", "spend", "spent", "spending", "cost", "expense", "fee"),
    *("charge", "bill", "tax", "rent", "premium", "discount", "refund", "commission", "donation", "purchase"),
    *("balance", "debt", "loan", "mortgage", "credit", "deposit", "saving", "limit", "budget", "stock", "usd", "eur"),
    *("second", "minute", "min", "hour", "hr", "day", "night", "week", "month", "duration", "tenure", "overtime"),
    *("distance", "mile", "mileage", "km", "speed", "rain", "rainfall", "snow", "power", "energy", "kwh", "usage"),
    *("consumption", "production", "output", "volume", "flow", "dose", "garage", "basement", "pool", "attendance"),
    *("wind", "windspeed", "gust", "precipitation", "sunshine", "radiation", "load", "rpm", "current", "voltage"),
}
RATING_WORDS = {"rating", "ratings", "stars", "star", "score", "quality", "satisfaction", "grade", "likert", "nps"}
_COUNT = re.compile(
    r"^(n|num|number|nb|no) \w|^(n|num|nb)(claim|clm|visit|accident|event)|(claim|clm)s? ?(nb|num|n|no|number)$"
    r"|\b(counts?|cnt|freq|frequency|times|visits|claims|accidents|incidents|events|cases|deaths|children|goals)\b"
)
_MONEY = {"amount", "amt", "cost", "costs", "paid", "value", "loss", "losses", "incurred"}
# Measurements that are never 0 in a living person.
BODY_MEASURES = {"insulin", "insu", "glucose", "cholesterol", "triglycerides", "creatinine", "skin", "triceps", "bmi"}
# What groups are when they are not people. All are singular.
SITE_WORDS = {
    *("site", "hospital", "clinic", "centre", "center", "lab", "laboratory", "ward", "facility", "school", "campus"),
    *("university", "store", "shop", "branch", "outlet", "office", "department", "plant", "factory", "warehouse"),
    *("station", "city", "town", "district", "county", "state", "province", "region", "country", "study", "trial"),
}


def name_words(name: str) -> list[str]:
    """The words of a column name.

    >>> name_words("customerID"), name_words("subject#")
    (['customer', 'id'], ['subject', '#'])
    """
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_like_id(name: str) -> bool:
    words = name_words(name)
    return bool(words) and (words[-1] in ID_WORDS or words[0] == "id")


def may_be_named(column: str, segment: str | None) -> bool:
    """Whether a file that is passed on may show a column's values: it is the segment, or is named like a site.

    >>> [may_be_named(name, None) for name in ("HospitalID", "stores", "store_manager", "hospital+patient")]
    [True, True, False, False]
    """
    words = {word.removesuffix("s") for word in name_words(column) if word not in SITE_WORDS} - {"id", "name", "code"}
    is_site = words <= SITE_WORDS and bool(words or SITE_WORDS.intersection(name_words(column)))
    return is_site or column == segment


def named_like_amount(name: str) -> bool:
    """Whether the name is that of a count or an amount.

    >>> named_like_amount("HoursPerWeek"), named_like_amount("n_children"), named_like_amount("blood_pressure")
    (True, True, False)
    """
    return any(word in CAN_BE_NONE or word.removesuffix("s") in CAN_BE_NONE for word in name_words(name))


def named_like_count(name: str) -> bool:
    """
    >>> [named_like_count(name) for name in ("ClaimNb", "numclaims", "n_visits", "claims_amount")]
    [True, True, True, False]
    """
    words = name_words(name)
    return bool(_COUNT.search(" ".join(words))) and not _MONEY & set(words)


def named_like_rating(name: str) -> bool:
    return bool(RATING_WORDS & set(name_words(name)))


def named_like_body_measure(name: str) -> bool:
    return bool(BODY_MEASURES & set(name_words(name)))


def named_like_birth(name: str) -> bool:
    return bool(BIRTH_WORDS & set(name_words(name)))
