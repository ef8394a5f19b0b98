"""Ratios, comparisons and commands, as a reader takes them."""

import shlex

import pytest

from splitsize_core.api.study.access import describe
from splitsize_core.present import sections, sentences
from splitsize_core.present.files.command import flags_for, where_it_runs
from splitsize_core.splitting.final_split import Parts


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ((600, 200, 200), "60/20/20"),
        ((750, 0, 250), "75/25"),
        ((27_019, 2_771, 2_771), "82/9/9"),
        ((29_686, 104, 2_771), "91.17/0.32/8.51"),
        ((4_999_800, 100, 100), "99.996/0.002/0.002"),
    ],
)
def test_a_splits_shares_are_whole_unless_one_would_be_zero(rows, shown):
    parts = Parts(**dict(zip(("train", "validation", "test"), rows, strict=True)), rare_rows=None)
    assert "/".join(sentences.percentages(parts).values()) == shown


def test_a_ratio_is_judged_against_the_advice_even_once_it_is_adopted(study):
    def verdict(study, ratio):
        return describe(study, sentences.ratio_verdict, describe(study, sections.other_split, ratio))

    worse = "80/20 is not as good here as the advised cross-validation on all rows: it measures the score less exactly"
    assert verdict(study, "80/20").startswith(worse)
    assert verdict(study.revise(split="80/20"), "80/20").startswith(worse)
    rough = study.revise(margin=0.06)
    advised = f"the advised split of {'/'.join(sentences.percentages(rough.recommendation).values())}"
    assert verdict(rough, "75/25").startswith(f"75/25 is as good as {advised} only if you try a single model")
    assert verdict(rough, "70/15/15") == f"70/15/15 is about as good here as {advised}."


@pytest.mark.parametrize(("advice", "rows"), [({"split": "75/25"}, 500), ({"strategy": "cv_test"}, None)])
def test_the_words_on_the_test_set_and_their_chart_name_one_size(study, advice, rows):
    revised = study.revise(**advice)
    _, words, chart = describe(revised, sections.evidence)
    size = f" {rows or revised.strategy.test:,} rows"
    assert size in words.text and size in sections.title_of(chart.draw())


def test_the_automatic_models_winner_is_not_held_against_itself(quick, made_up):
    study = quick(made_up(300, "regression"), model="auto", compare=["linear"])
    assert describe(study, sentences.comparison_headline).startswith("Linear model is already in use")
    assert describe(study, sentences.comparison, study.comparisons[0]) == []


@pytest.mark.parametrize("name", ["term deposit", "CO(GT)", ">50K", "it's", "größe", "0.1,0.5"])
def test_ordinary_names_are_quoted_as_every_shell_reads_them(name):
    words = flags_for({"target": name})
    assert words in (f'--target "{name}"', f"--target {name}") and shlex.split(words) == ["--target", name]
    assert "Windows" in where_it_runs(f"splitsize {words}") and "Git Bash" not in where_it_runs(f"splitsize {words}")


@pytest.mark.parametrize("name", ["$(rm x)", "`x`", 'a"b', "%MY PATH%", "a\\", "a!b", "a”b"])
def test_a_name_that_some_shell_would_act_on_is_quoted_for_one_that_is_named(name):
    words = flags_for({"target": name})
    assert words == shlex.join(["--target", name]) and "Git Bash" in where_it_runs(f"splitsize {words}")
