"""The statistics, against the paper's table, closed forms and data with no effect."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from physjax.laws import BUILT_IN
from physjax.studies import SEEDS, paper, ranks, regime, verdicts
from physjax.studies.statistics import ALPHA, contrast, contrast_tables, pooled_wilcoxon

PUBLISHED_AMBIGUITY = dict(zip(BUILT_IN, (1, 1, 0.5, 1, 1, 0.667, 0.75, 0.667, 0.667, 0.5), strict=True))
NINE = [law for law in BUILT_IN if law != "rc"]
AMBIGUITY = np.array([PUBLISHED_AMBIGUITY[law] for law in NINE])
BENEFIT = np.array([paper.BENEFIT[law] for law in NINE])
# Student's sleep data (Biometrika, 1908): extra hours under two drugs, for ten patients.
SLEEP = np.array(
    [
        [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0],
        [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
    ]
)


def test_ambiguity_from_the_tokens_is_the_papers():
    assert regime.ambiguity(regime.quantity_tokens(BUILT_IN)) == pytest.approx(PUBLISHED_AMBIGUITY, abs=1e-3)


def test_the_papers_table_with_midranks():
    test = regime.registered_tests(NINE, AMBIGUITY, BENEFIT)
    assert test["rho"] == pytest.approx(stats.spearmanr(AMBIGUITY, BENEFIT).statistic)
    assert (test["rho"], test["p"]) == pytest.approx((0.29, 0.45), abs=0.01)
    assert list(test["groups"].values()) == pytest.approx([0.29775, -0.013, -0.1415, 0.1255])
    assert [test["met"][name] for name in ("correlation", "pendulum", "spring", "group_order")] == [
        *(False, True, False, False)
    ]


def test_the_papers_table_with_its_own_ranks_gives_its_figures():
    ties_broken = np.array([6, 7, 0, 5, 8, 4, 2, 3, 1])  # as NumPy's unstable argsort can order AMBIGUITY
    assert ranks.spearman(ties_broken, BENEFIT) == pytest.approx(paper.RHO, abs=0.005)
    assert ranks.exact_p(ties_broken, BENEFIT) == pytest.approx(paper.RHO_P, abs=0.005)
    assert ranks.leave_one_out(ties_broken, BENEFIT) == pytest.approx(paper.LEAVE_ONE_OUT, abs=0.005)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=3, max_size=5))
def test_exact_p_counts_the_orderings(pairs):
    first, second = np.array(pairs, float).T
    every = np.abs(ranks.spearman(first, np.array(list(itertools.permutations(second)))))
    assert ranks.exact_p(first, second) == pytest.approx(np.mean(every >= every[0] - 1e-12))


def test_the_code_follows_the_registered_plan():
    plan = json.loads((Path(__file__).parents[2] / "results/pre_registration.json").read_text())
    assert regime.ambiguity(regime.quantity_tokens(BUILT_IN)) == pytest.approx(
        plan["ambiguity"]["values"], abs=1e-3
    )
    assert (plan["alpha"], plan["design"]["seeds"], *plan["design"]["left_out"]) == (
        *(ALPHA, SEEDS, *regime.LEFT_OUT),
    )
    few = ["pendulum", "spring", "drag"]
    assert list(regime.registered_tests(few, np.arange(3), np.arange(3))["met"]) == list(plan["predictions"])


@pytest.mark.parametrize(
    ("paired", "interval", "p", "size"),
    [(True, [-2.4599, -0.7001], 0.002833, -1.2846), (False, [-3.3655, 0.2055], 0.07939, -0.8322)],
)
def test_students_sleep_data(paired, interval, p, size):
    result = contrast(*(SLEEP + 10), paired)
    assert result["difference"]["value"] == pytest.approx(-1.58)
    assert result["difference"]["interval"] == pytest.approx(interval, abs=1e-4)
    assert (result["difference"]["p"], result["effect_size"]) == pytest.approx((p, size), rel=1e-3)


def test_with_no_effect_the_seed_test_keeps_its_level_and_the_pooled_test_does_not():
    generator, trials, alarms = np.random.default_rng(0), 300, np.zeros(2)
    for _ in range(trials):
        # A lucky seed is lucky on every law, as one set of weights would be.
        first, second = np.exp(generator.normal(0, 0.3, (2, 6, 1)) + generator.normal(0, 0.1, (2, 6, 6)))
        by_seed = contrast(np.median(first, axis=1), np.median(second, axis=1))["ratio"]["p"]
        alarms += np.array([by_seed, pooled_wilcoxon(first, second)["p"]]) < ALPHA
    assert stats.binomtest(int(alarms[0]), trials, ALPHA).pvalue > 0.01
    assert alarms[1] / trials > 4 * ALPHA


def test_the_ratios_interval_covers_the_true_ratio():
    samples = np.exp(np.random.default_rng(1).normal(0, 0.5, (300, 2, 8)))
    intervals = np.array([contrast(0.7 * first, second)["ratio"]["interval"] for first, second in samples])
    covered = int(np.sum((intervals[:, 0] < 0.7) & (intervals[:, 1] > 0.7)))
    assert stats.binomtest(covered, len(samples), 1 - ALPHA).pvalue > 0.01


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("errors", [np.zeros((3, 2)), np.array([[1.0, 2], [3, 5]]), np.ones((1, 2))])
@pytest.mark.parametrize("paired", [True, False])
def test_equal_arms_show_no_effect_and_no_nan(errors, paired):
    result = contrast_tables(["a", "b"], errors, errors, paired)
    json.dumps(result, allow_nan=False)
    assert result["overall"]["ratio"]["value"] == 1
    assert result["overall"]["difference"]["p"] == (1 if len(errors) > 1 else None)


@pytest.mark.parametrize(
    ("interval", "lower", "no_better"),
    [
        ([0.3, 0.5], verdicts.HOLDS, verdicts.FAILS),
        ([0.7, 0.9], verdicts.HOLDS, verdicts.FAILS),
        ([0.92, 0.98], verdicts.WEAKER, verdicts.FAILS),
        ([0.6, 1.1], verdicts.FAILS, verdicts.INCONCLUSIVE),
        ([0.95, 1.1], verdicts.FAILS, verdicts.HOLDS),
        ([1.1, 2.0], verdicts.REVERSED, verdicts.HOLDS),
        (None, verdicts.UNTESTABLE, verdicts.UNTESTABLE),
    ],
)
def test_verdict_rules(interval, lower, no_better):
    arms = {"first": 0.1, "second": 0.1, "ratio": {"interval": interval}}
    assert (verdicts.judge_lower(arms, 0.8), verdicts.judge_no_better(arms)) == (lower, no_better)
