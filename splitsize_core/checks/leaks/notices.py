"""What a study says about the columns that give the target away."""

from splitsize_core.datasets.suspicions import Leaks
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings
from splitsize_core.wording import joined, listed, quoted

LEAK = "gives the answer away"
_CODE = "possible_leak"


def leaving_out(code: str, message: str, names: list[str], asked: Settings) -> Notice:
    """The decision to leave columns out."""
    undo = {"exclude": list(asked.exclude), "include": [*asked.include, *names]}
    return Notice(code, message, tuple(names), applied={"exclude": [*asked.exclude, *names]}, undo=undo)


def left_out_notice(leaks: Leaks, names: list[str], asked: Settings) -> Notice:
    if len(leaks.exact) == 1 and list(leaks.exact[0]) == leaks.names == names:
        why = f", from which {quoted(asked.target)} can be worked out."
    else:
        why = f". {_findings(leaks, asked)}"
    return leaving_out(_CODE, f"Left out {listed(names)}{why}", names, asked)


def kept_notice(leaks: Leaks, asked: Settings) -> Notice:
    """For leaks that are in use: the user chose so, no other feature would remain, or someone else made the split."""
    names = leaks.names
    them, undecided = "it" if len(names) == 1 else "them", [name for name in names if name not in asked.include]
    only_means = set(names) == set(leaks.target_means)
    # A target mean is available when predicting too, but a new row's own target will not be a part of it.
    condition = (
        "New rows will not have that help, so" if only_means else f"If you will not know {them} when you predict,"
    )
    message = f"{_findings(leaks, asked)} {condition} the scores are far too good."
    leaving = undecided or names
    include = [name for name in asked.include if name not in leaving]
    remedies = [Remedy(f"Leave out {listed(leaving)}", {"exclude": [*asked.exclude, *leaving], "include": include})]
    if not undecided:
        return Notice(_CODE, f"{message} You chose to keep {them}.", tuple(names), "warning", tuple(remedies))
    label = f"Keep {them}: {'computed from other rows' if only_means else 'known in time'}"
    remedies.append(Remedy(label, {"include": [*include, *undecided]}))
    return Notice(_CODE, message, tuple(names), "grave", tuple(remedies))


def trivial_notice(leaks: Leaks, asked: Settings) -> Notice:
    message = (
        f"{_findings(leaks, asked)} No other feature would remain, so nothing more is left out. The task is trivial: "
        "a formula gives the answer, and the score says nothing about a model."
    )
    return Notice(_CODE, message, tuple(leaks.names), "grave")


def _findings(leaks: Leaks, asked: Settings) -> str:
    target, sentences = quoted(asked.target), []
    if leaks.exact:
        ways = joined((f"{listed(leak)}{' together' if len(leak) > 1 else ''}" for leak in leaks.exact), "or")
        sentences.append(f"{target} can be worked out almost exactly from {ways}.")
    if marks := [(name, *mark) for name, mark in leaks.marks.items() if not any(name in each for each in leaks.exact)]:
        ways = joined((f"{quoted(n)} is {state} almost only where {target} is {y}" for n, state, y in marks), most=3)
        sentences.append(f"{ways}, which gives the answer away.")
    if means := leaks.target_means:
        sentences.append(
            f"{listed(means)} {'is' if len(means) == 1 else 'are'} the mean of {target} itself over the rows "
            "that share a value, so each row's own answer is part of it."
        )
    if twins := leaks.twins:
        sentences.append(f"{listed(twins)} {'says' if len(twins) == 1 else 'say'} the same in another form.")
    return " ".join(sentences)
