"""Held-out texts that are training texts with a small edit."""

import numpy as np
import pandas as pd
import pytest

WORDS = [first + vowel + last + "a" for first in "bdfgklmnpr" for vowel in "aeiou" for last in "bdfgklmn"]


def messages(rows, seed):
    rng = np.random.default_rng(seed)
    texts = [" ".join(rng.choice(WORDS, 9)) for _ in range(rows)]
    return pd.DataFrame({"text": texts, "outcome": rng.integers(2, size=rows)})


@pytest.mark.parametrize("edit", ["RT @someone: {} https://example.org/a/b", "{}!", "{} please share"])
@pytest.mark.many_cases
def test_edited_training_texts_are_a_fault_and_the_fair_score_is_chance(audit, notice, edit):
    train = messages(400, 0)
    copies = train[:100].assign(text=train["text"][:100].map(edit.format))
    result = audit(train, pd.concat([copies, messages(100, 1)]), kinds={"text": "text"})
    assert not result.sound
    assert notice(result, "near_copies").message.startswith("100 of 200 test rows have near copies in training")
    assert result.fair_score.low < 0.5 < result.fair_score.high


@pytest.mark.parametrize(
    "form", ["{0} {1} {2} {3} {4}", "your order of {0} was sent today and will arrive by the end of the week"]
)
def test_fresh_texts_and_templates_are_no_copies(audit, notice, form):
    rows = messages(600, 0)
    rows["text"] = [form.format(*text.split()) for text in rows["text"]]
    assert not notice(audit(rows[:400], rows[400:], kinds={"text": "text"}), "near_copies")
