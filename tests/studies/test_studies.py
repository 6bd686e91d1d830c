"""Each study finds an effect that is planted in synthetic reports, and none where there is none."""

import json
import re

import numpy as np
import pytest

from physjax.errors import InputError
from physjax.laws import BUILT_IN
from physjax.provenance import provenance
from physjax.studies import (
    STUDIES,
    baselines,
    few_shot,
    input_channel,
    loss_channel,
    regime,
    swap,
    write_page,
)
from physjax.studies.documents import judged
from physjax.studies.paper import SIX_LAWS
from physjax.studies.verdicts import FAILS, HOLDS, PARTLY, REVERSED, UNTESTABLE

SEEDS = list(range(16))
X = np.linspace(0, 1, 50)
BEAM = (lambda u: 3 * u - 4 * u**3)(np.minimum(X, 1 - X))[None, :, None].repeat(12, 0)
CANTILEVER = (X**2 * (3 - X) / 2)[None, :, None].repeat(12, 0)


def report(stream, error=0.1, residual=0.1, answer=0.1, laws=BUILT_IN, failed=()):
    generator = np.random.default_rng(stream)
    levels = {"per_seed": error, "residual_per_seed": residual, "answer_error_per_seed": answer}
    tables = {
        key: level * generator.lognormal(0, 0.05, (len(SEEDS), len(laws))) for key, level in levels.items()
    }
    entries = {
        law: {
            key: [None if seed in failed else table[seed, n] for seed in SEEDS]
            for key, table in tables.items()
        }
        | {"baseline_error": 1e-9}
        for n, law in enumerate(laws)
    }
    return {"seeds": SEEDS, "failed_seeds": list(failed), "laws": entries, "weights": 1000, "seconds": 2.0}


def by_law(usual, **special):
    return np.array([special.get(law, usual) for law in BUILT_IN])


def verdicts(study, result):
    return [claim.verdict for claim in study.claims(result, "paper")]


def input_result(error):
    return {
        name: input_channel.analyse(report(1, error, laws=laws), report(2, laws=laws, failed=[3]))
        for name, laws in (("six", SIX_LAWS), ("ten", BUILT_IN))
    }


def swap_result(steers=True, leak=0.0):
    noise = np.random.default_rng(0).normal(0, 0.01, (3, len(SEEDS), *BEAM.shape))
    control = (BEAM + CANTILEVER) / 2 + noise[2]
    return {
        name: swap.analyse(
            source,
            target,
            source + noise[0],
            (target if steers else source) + noise[1],
            control,
            control + leak,
        )
        for name, source, target in (("beam", BEAM, CANTILEVER), ("cantilever", CANTILEVER, BEAM))
    }


def baselines_result():
    reports = {
        "generalist": report(1, 0.11),
        "per-law DeepONet": report(2, by_law(0.03, spring=0.2, lc=0.05)),
        "pooled DeepONet": report(3, 0.2),
    }
    plain = {"mean shape": by_law(0.0, kepler=0.3, damped=0.3), "RBF": by_law(0.0, kepler=0.3, damped=0.06)}
    rows = {name: {"size": 10, "seconds": 0.1, "per_seed": [row.tolist()]} for name, row in plain.items()}
    return baselines.analyse(reports, rows)


def few_shot_result(error, answer):
    return few_shot.analyse(report(1, error, answer=answer / 4), report(2, answer=answer), SEEDS)


@pytest.fixture(scope="module")
def only_twins_gain():
    return regime.analyse(report(1, by_law(0.1, beam=0.01, cantilever=0.02, spring=0.15)), report(2))


@pytest.mark.parametrize(("error", "verdict"), [(0.05, HOLDS), (0.1, FAILS), (0.2, REVERSED)])
def test_input_channel(error, verdict):
    result = input_result(error)
    assert verdicts(input_channel, result) == [verdict] * 2
    assert result["six"]["papers_test"]["pairs"] == 36
    assert result["six"]["seeds"] == [seed for seed in SEEDS if seed != 3]


def test_swap():
    assert verdicts(swap, swap_result()) == [HOLDS, HOLDS]
    assert verdicts(swap, swap_result(steers=False, leak=1e-12)) == [FAILS, FAILS]


def test_loss_channel():
    without = report(2)
    assert verdicts(loss_channel, loss_channel.analyse(report(1, residual=0.01), without)) == [HOLDS, HOLDS]
    assert verdicts(loss_channel, loss_channel.analyse(report(1, error=0.05), without)) == [FAILS, FAILS]


def test_regime_is_falsified_where_only_twins_gain(only_twins_gain):
    assert verdicts(regime, only_twins_gain) == [HOLDS, HOLDS]
    laws = only_twins_gain["laws"]
    assert [law for law in laws if laws[law]["identical_tokens"]] == ["beam", "cantilever"]
    low, high = laws["beam"]["benefit"]["interval"]
    assert 0.88 < low < 0.9 < high < 0.92


def test_regime_is_supported_where_benefit_follows_ambiguity():
    overlap = np.array(list(regime.ambiguity(regime.quantity_tokens(BUILT_IN)).values()))
    result = regime.analyse(report(1, 0.1 * (1.2 - overlap)), report(2))
    assert verdicts(regime, result) == [FAILS, PARTLY]


def test_baselines_say_where_no_network_is_needed():
    result = baselines_result()
    assert verdicts(baselines, result) == [HOLDS, HOLDS, HOLDS, PARTLY]
    (finding,) = baselines.findings(result)
    assert "9 of 10 laws" in finding
    assert finding.endswith("better: damped, kepler.")


def test_few_shot():
    assert verdicts(few_shot, few_shot_result(0.02, 0.4)) == [HOLDS, HOLDS]
    assert verdicts(few_shot, few_shot_result(0.1, 1e-15)) == [FAILS, UNTESTABLE]


def test_the_page_follows_from_the_stored_results(tmp_path, only_twins_gain):
    results = [
        *(input_result(0.2), swap_result(), loss_channel.analyse(report(1, residual=0.01), report(2))),
        *(only_twins_gain, baselines_result(), few_shot_result(0.02, 1e-15)),
    ]
    page, origin = tmp_path / "docs/replication.md", provenance("physjax study all")
    with pytest.raises(InputError, match="physjax study input-channel"):
        write_page(tmp_path, page)
    for name, result in zip(STUDIES, results, strict=True):
        document = {
            "study": name,
            **origin,
            "settings": {"seeds": 16, "steps": 5 if name == "swap" else None},
            "recipes": {"paper": result, "default": result},
            "trainings": {},
        }
        stored = json.dumps(judged(document), allow_nan=False)
        (tmp_path / f"{name}.json").write_text(stored.replace(REVERSED, "typed in"))
    write_page(tmp_path, page)
    text = page.read_text(encoding="utf-8")
    assert "on six laws | reversed | reversed |" in text
    assert "not evidence: swap." in text
    assert str(tmp_path) not in text
    figures = re.findall(r"!\[.*\]\((.*)\)", text)
    assert [(page.parent / figure).read_bytes()[1:4] for figure in figures] == [b"PNG"] * len(STUDIES)
