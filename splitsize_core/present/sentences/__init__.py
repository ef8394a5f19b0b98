"""What a study says, in plain text. The dashboard, the command and the report all show these."""

# Every name that is imported here is offered to the front ends.
# ruff: noqa: F401
# mypy: implicit-reexport

from splitsize_core.present.sentences.behaviour import calibration, calibration_finding, what_it_does
from splitsize_core.present.sentences.claims import claim, claim_by_segment, limit_by_segment, segments
from splitsize_core.present.sentences.decided import by_row_unless_said, decided, undo_label
from splitsize_core.present.sentences.decided import decisions as decisions_in
from splitsize_core.present.sentences.extent import distance, older_rows_hurt, reach, time_span
from splitsize_core.present.sentences.holdout import holdout_verdict
from splitsize_core.present.sentences.models import (
    CHOOSING_FLATTERS,
    comparison,
    comparison_headline,
    cost_of_choosing,
    model_words,
    models_tried,
    overtaking,
    ranking,
    winner,
)
from splitsize_core.present.sentences.more_rows import (
    MORE_DATA_QUESTION,
    curve_finding,
    doubling,
    enough,
    expected_gain,
    forecast_decides,
    forecast_finding,
    last_doubling,
    margin_after,
    margin_options,
    more_data_answer,
    reaching,
    rows_to_measure,
    yardstick,
)
from splitsize_core.present.sentences.outlook import (
    new_areas_clause,
    outlook,
    outlook_limits,
    outlook_score,
    overall_and_worst,
    segments_own_mean,
    worst_segment,
)
from splitsize_core.present.sentences.overall import (
    PARTIAL,
    answer,
    columns_left_out,
    data_sentence,
    headline,
    method,
    notices,
    open_warnings,
    provisional,
    reading_sentence,
    verdict,
)
from splitsize_core.present.sentences.purchase import purchase, what_to_collect, which_rows
from splitsize_core.present.sentences.ratios import alternative, ratio_verdict
from splitsize_core.present.sentences.reliance import QUESTION, column_answer, column_question, how_removed, rests_on
from splitsize_core.present.sentences.schemes import scheme_words
from splitsize_core.present.sentences.single_split import (
    margin_outcome,
    measures,
    paper_here,
    percentages,
    split_sentence,
    tradeoff_finding,
)
from splitsize_core.present.sentences.strategy import (
    STRATEGY_NAMES,
    chosen_strategy,
    other_way_in_short,
    second_line,
    strategy_cost,
    strategy_in_short,
    strategy_precision,
    strategy_reason,
    strategy_sentence,
    strategy_title,
)
from splitsize_core.present.sentences.words import (
    MARK_NAMES,
    against_baseline,
    baseline_score,
    baseline_words,
    capital,
    margin_words,
    metric_meaning,
    size_words,
    time_estimate,
)
