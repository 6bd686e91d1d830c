"""Studies on real, very short trainings."""

import json
from dataclasses import replace

import pytest

import physjax
from physjax.cli import main
from physjax.studies import baselines, paper, swap, trainings
from physjax.training.metrics import draw_errors


@pytest.fixture
def tiny(monkeypatch):
    def recipe(name, model):
        sizes = {"width": 8, "depth": 1, "draws": 16, "calibration_draws": 4, "test_draws": 4}
        return replace(physjax.get_recipe(name, model), physics_weight=0.0, **sizes)

    monkeypatch.setattr(trainings, "get_recipe", recipe)
    monkeypatch.setattr(paper, "SIX_LAWS", tuple(swap.DIRECTIONS))


def test_swap_resumes_and_then_reuses_its_trainings(tiny, tmp_path, monkeypatch, capsys):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    command = ["study", "swap", "--seeds", "2", "--steps", "5", "--json"]
    with monkeypatch.context() as patch:
        patch.setattr(trainings, "train_arms", interrupt)
        assert main(command) == 130
    assert "physjax study swap --seeds 2 --steps 5" in capsys.readouterr().err
    assert main(command) == 0
    document = json.loads(capsys.readouterr().out)
    assert document == json.loads((tmp_path / "runs/studies/trial/swap.json").read_text())
    assert not (tmp_path / "results").exists()
    assert document["command"] == "physjax study swap --seeds 2 --steps 5"
    assert str(tmp_path) not in json.dumps(document)
    for result in document["recipes"].values():
        for direction in result.values():
            assert direction["control_change"] == 0 < direction["real_change"]

    assert main(command) == 0
    assert json.loads(capsys.readouterr().out) == document  # down to the seconds of training

    (real,) = tmp_path.glob("runs/studies/default-*/real")
    run = physjax.load_run(real)
    assert physjax.compare(run, real.with_name("control"))["laws"]["beam"]["first"] == pytest.approx(
        run.report["laws"]["beam"]["error"]
    )
    # A beam's deflection is one shape times a power law, so the mean shape is exact.
    beam = run.datasets["beam"]
    guess = baselines.mean_shape(beam, beam.test.parameters, shape_only=False)
    assert draw_errors(guess, beam.test.values).max() < 1e-5


def test_an_unknown_study_is_bad_input():
    with pytest.raises(physjax.InputError, match="Did you mean 'regime'"):
        next(physjax.studies.run_studies("regim"))
