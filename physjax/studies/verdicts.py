"""The rules that turn an interval into a verdict. results/pre_registration.json fixed them beforehand."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from physjax.studies.statistics import Estimate

HOLDS = "holds"
WEAKER = "holds, but weaker"
PARTLY = "holds in part"
FAILS = "does not hold"
REVERSED = "reversed"
INCONCLUSIVE = "inconclusive"
UNTESTABLE = "untestable"

EXACT = 1e-6  # an error below this is the solver's or float32's, not the model's
NEGLIGIBLE_GAIN = 0.9
NEAR_FACTOR = 1.5

RULES = {
    HOLDS: "the interval is on the claimed side, and reaches the paper's effect or a larger one",
    WEAKER: "the interval is on the claimed side, but short of the paper's effect",
    PARTLY: "some parts of the claim hold, and others do not",
    FAILS: "the interval includes no effect, or a stated condition is not met",
    REVERSED: "the interval is on the other side",
    INCONCLUSIVE: "for a claim of no gain: the interval includes both no gain and a gain of "
    f"{1 - NEGLIGIBLE_GAIN:.0%}",
    UNTESTABLE: f"both arms are exact (errors below {EXACT:g}), or fewer than two seeds trained",
}


class Claim(NamedTuple):
    claim: str
    paper: str
    ours: str
    verdict: str
    papers_test: str = ""  # our data, analysed as the paper did


def judge_lower(contrast: Mapping[str, Any], papers_ratio: float = 1.0) -> str:
    """The claim that the first arm's figure is lower than the second's."""
    interval = contrast["ratio"]["interval"]
    if interval is None or max(contrast["first"], contrast["second"]) < EXACT:
        return UNTESTABLE
    low, high = interval
    if high < 1:
        return HOLDS if low <= papers_ratio else WEAKER
    return REVERSED if low > 1 else FAILS


def judge_no_better(contrast: Mapping[str, Any]) -> str:
    """A wide interval is no evidence that a gain is absent."""
    if (interval := contrast["ratio"]["interval"]) is None:
        return UNTESTABLE
    low, high = interval
    return FAILS if high < 1 else HOLDS if low > NEGLIGIBLE_GAIN else INCONCLUSIVE


def judge_near(ours: float, papers: float) -> str:
    return HOLDS if papers / NEAR_FACTOR <= ours <= papers * NEAR_FACTOR else FAILS


def judge_parts(met: Sequence[bool]) -> str:
    return HOLDS if all(met) else PARTLY if any(met) else FAILS


def is_positive(estimate: Estimate) -> bool:
    return estimate["interval"] is not None and estimate["interval"][0] > 0
