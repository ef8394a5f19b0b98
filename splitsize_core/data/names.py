"""What a column's name says about it."""

import re

ID_WORDS = ("id", "uuid", "guid", "key", "#", "no", "nr", "nbr", "num", "number", "index", "idx")
BIRTH_WORDS = {"birth", "birthday", "birthdate", "dob", "born", "built"}


def name_words(name: str) -> list[str]:
    """The words of a column name.

    >>> name_words("customerID"), name_words("subject#")
    (['customer', 'id'], ['subject', '#'])
    """
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_like_id(name: str) -> bool:
    words = name_words(name)
    return bool(words) and (words[-1] in ID_WORDS or words[0] == "id")


def named_like_birth(name: str) -> bool:
    return bool(BIRTH_WORDS & set(name_words(name)))
