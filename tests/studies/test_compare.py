"""`physjax compare`, on run folders with known errors."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import physjax
from physjax.cli import main
from physjax.training.folder import MANIFEST, REPORT, write_document

SPRING, RC = (physjax.load_law(name).source for name in ("spring", "rc"))
ERRORS = np.random.default_rng(0).lognormal(-5, 0.2, (2, 6, 2)) * [[[1]], [[2]]]


@pytest.fixture
def saved(tmp_path):
    def save(name, errors, first_seed=0, failed=(), laws=None, points=50, data_seed=0, **changes):
        recipe, folder = replace(physjax.get_recipe(), **changes), tmp_path / name
        laws, seeds = laws or {"spring": SPRING, "rc": RC}, list(range(first_seed, first_seed + len(errors)))
        entries = {
            law: {"per_seed": [None if s in failed else e for s, e in zip(seeds, column, strict=True)]}
            for law, column in zip(laws, errors.T, strict=False)
        }
        folder.mkdir()
        manifest = {"laws": laws, "points": points, "data_seed": data_seed, "recipe": recipe.settings()}
        write_document(folder / MANIFEST, manifest)
        report = {"metric": recipe.metric, "seeds": seeds, "failed_seeds": list(failed), "laws": entries}
        write_document(folder / REPORT, report)
        return str(folder)

    return save


def test_pairs_by_seed_and_by_law_name(saved, capsys):
    reordered = {"rc": RC + "\n# a comment\n", "spring": SPRING}
    first, second = saved("a", ERRORS[0], failed=[2]), saved("b", ERRORS[1, :, ::-1], 1, laws=reordered)
    assert main(["compare", first, second, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    ours, theirs = ERRORS[0, [1, 3, 4, 5]], ERRORS[1, [0, 2, 3, 4]]
    for entry, expected in (
        (result["laws"]["spring"], stats.ttest_rel(ours[:, 0], theirs[:, 0])),
        (result["overall"], stats.ttest_rel(np.median(ours, 1), np.median(theirs, 1))),
    ):
        assert entry["difference"]["p"] == pytest.approx(expected.pvalue)
        assert entry["difference"]["interval"] == pytest.approx(list(expected.confidence_interval()))
    assert (result["unpaired_seeds"], result["failed_seeds"]) == ([[0], [2, 6]], [[2], []])
    assert result == physjax.compare(first, second)


@pytest.mark.parametrize(
    ("errors", "first_seed", "sentence"),
    [
        (ERRORS[1], 0, "A has the lower error (paired t test over 6 seeds"),
        (ERRORS[1] / 4, 100, "B has the lower error (Welch's t test"),
        (ERRORS[0], 0, "no difference is shown"),
        (ERRORS[1, :1], 0, "One seed gives no interval"),
    ],
)
def test_says_what_it_found(saved, capsys, errors, first_seed, sentence):
    assert main(["compare", saved("a", ERRORS[0]), saved("b", errors, first_seed)]) == 0
    assert sentence in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"design": "paper"}, "metrics differ"),
        ({"points": 60}, "points 50 against 60"),
        ({"data_seed": 1}, "data seed 0 against 1"),
        ({"draws": 7}, "against 7"),
        ({"test_draws": 7}, "test draws"),
        ({"laws": {"spring": SPRING}}, "only one has rc"),
        ({"laws": {"spring": SPRING.replace("[5, 50]", "[5, 60]"), "rc": RC}}, "versions of spring"),
        ({"laws": {"spring": SPRING.replace("k*x", "2*k*x"), "rc": RC}}, "versions of spring"),
    ],
)
def test_refuses_other_data_or_metric(saved, capsys, change, cause):
    assert main(["compare", saved("a", ERRORS[0]), saved("b", ERRORS[1], **change)]) == 2
    assert cause in capsys.readouterr().err


def test_refuses_what_is_not_a_finished_run(saved, tmp_path):
    first = saved("a", ERRORS[0])
    with pytest.raises(physjax.InputError, match="not a run"):
        physjax.compare(first, tmp_path)
    (tmp_path / "a" / REPORT).unlink()
    with pytest.raises(physjax.InputError, match="--resume"):
        physjax.compare(first, first)
