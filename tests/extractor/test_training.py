"""Real training steps on a tiny, randomly initialised Qwen2."""

import json
import shutil
from dataclasses import replace

import pytest
import tokenizers
import torch
import transformers
from safetensors.torch import load_file, save_file

from physjax.cli import main
from physjax.errors import InputError
from physjax.extractor import adapter, article, extract, roles, training
from physjax.extractor.batches import IGNORED
from physjax.extractor.evaluation import Case, levels
from physjax.extractor.record import RECORD, WEIGHTS, Settings, read_record


def make_qwen(folder, seed):
    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokenizer = transformers.Qwen2Tokenizer(
        {token: n for n, token in enumerate([*letters, "<|endoftext|>"])}, []
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_key_value_heads": 1}
    config = transformers.Qwen2Config(vocab_size=len(tokenizer), num_hidden_layers=2, **sizes)
    transformers.Qwen2ForCausalLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return make_qwen(tmp_path_factory.mktemp("qwen"), 0)


@pytest.fixture(scope="module")
def settings(qwen):
    return Settings("roles", qwen, steps=10, batch_size=2, learning_rate=0.01, rank=2, layers=1)


@pytest.fixture(scope="module")
def trained(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    training.train(settings, folder)
    return folder


def test_validation_loss_falls(trained):
    losses = list(read_record(trained).validation_loss.values())
    assert losses[-1] < losses[0]


def test_an_interrupted_run_resumes_to_the_same_weights(settings, trained, tmp_path, monkeypatch):
    schedule = training._schedule

    def interrupt(step, steps):
        if step == 8:
            raise KeyboardInterrupt
        return schedule(step, steps)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "_schedule", interrupt)
        training.train(settings, tmp_path)
    with pytest.raises(InputError, match="already holds a run"):
        training.train(settings, tmp_path)
    with pytest.raises(InputError, match="other settings"):
        training.train(replace(settings, rank=4), tmp_path, resume=True)
    training.train(settings, tmp_path, resume=True)
    torch.testing.assert_close(load_file(tmp_path / WEIGHTS), load_file(trained / WEIGHTS), rtol=0, atol=0)


def test_a_token_sees_later_words_but_not_padding(trained):
    model, _ = adapter.load(trained, read_record(trained))
    ids, mask = torch.tensor([[1, 2, 3, 4], [1, 2, 9, 4], [1, 2, 3, 9]]), torch.tensor([[1, 1, 1, 0]] * 3)
    plain, reworded, padded = roles.forward(model, ids, mask).logits[:, 1]
    assert not torch.allclose(plain, reworded)
    torch.testing.assert_close(plain, padded)


def edit_record(folder, **changes):
    fields = json.loads((folder / RECORD).read_text())
    fields["settings"] |= changes.pop("settings", {})
    (folder / RECORD).write_text(json.dumps(fields | changes))


def drop_a_weight(folder):
    save_file(dict(list(load_file(folder / WEIGHTS).items())[1:]), folder / "fewer")
    (folder / "fewer").replace(folder / WEIGHTS)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / WEIGHTS).unlink(), "is missing"),
        (lambda folder: (folder / WEIGHTS).write_bytes(b"junk"), "damaged"),
        (lambda folder: (folder / RECORD).write_text("[]"), "cannot use"),
        (lambda folder: edit_record(folder, format_version=0), "format 0"),
        (drop_a_weight, "from another adapter"),
        (
            lambda folder: edit_record(folder, settings={"model": make_qwen(folder / "b", 1)}),
            "other base weights",
        ),
        (
            lambda folder: edit_record(folder, settings={"model": str(folder / "gone")}),
            "cannot load the base",
        ),
    ],
)
def test_a_bad_adapter_is_an_error(trained, tmp_path, damage, message):
    folder = shutil.copytree(trained, tmp_path / "copy")
    damage(folder)
    with pytest.raises(InputError, match=message):
        extract("in 3 kJ, out 2 kJ, stored 1 kJ", folder)


def test_article_task_from_the_command_line(qwen, tmp_path, capsys):
    options = ["--model", qwen, "--out", str(tmp_path), "--steps", "3", "--batch-size", "2"]
    assert main(["extractor", "train", "--task", "article", *options, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["steps_done"] == 3
    assert main(["extractor", "evaluate", "--adapter", str(tmp_path), "--count", "2", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)["scores"]
    assert scores["base"]["count"] == scores["adapter"]["count"] == 2
    assert scores["base"]["valid_schema"] == 0
    assert extract(article.problems()["test"][0].text, tmp_path).needs_review


def test_article_splits():
    splits = article.problems()
    assert [len(split) for split in splits.values()] == [1500, 300, 100]
    assert len({problem.text for split in splits.values() for problem in split}) == 1900
    assert {abs(problem.answer["residual_kj"]) for problem in splits["test"]} == {0, 2, 5, 10, 20}


def test_the_loss_is_on_the_answer_only(qwen):
    tokenizer = transformers.AutoTokenizer.from_pretrained(qwen)
    _, labels = article.row(tokenizer, "train", 0, 0)
    taught = tokenizer.decode([label for label in labels if label != IGNORED], skip_special_tokens=True)
    assert tuple(json.loads(taught)) == article.KEYS


def test_the_checker_repairs_a_wrong_residual_and_status():
    answer = article.Problem(100, 60, 30).answer | {"residual_kj": 0, "physics_status": "consistent"}
    scored = levels(Case(0, "", "", (100, 60, 30), "violates_conservation"), answer)
    assert [level for level, passed in scored.items() if not passed] == ["own_residual", "own_status"]


def test_an_article_adapter_cannot_invent_a_number(monkeypatch):
    text = article.Problem(100, 60, 30).text
    answers = [json.dumps(article.Problem(100, 60, stored).answer) for stored in (30, 40)]
    monkeypatch.setattr(article, "generate", lambda *_: answers)
    readings = article.read(None, None, [text] * 2, [roles.view(text)] * 2)
    assert [reading.energies for reading in readings] == [(100, 60, 30), None]
