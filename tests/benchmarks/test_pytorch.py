"""The fast PyTorch variants do the plain one's work, so their times are comparable."""

import numpy as np
import pytest
import torch

from benchmarks.pytorch.fast import Batched, live_weights
from benchmarks.pytorch.plain import PhysFormer, Plain
from benchmarks.pytorch.task import BATCH, DRAWS, DROPOUT, Task, solved_rows
from physjax.laws import load_law


@pytest.fixture(scope="module")
def tasks():
    laws = [load_law(name) for name in ("damped", "beam", "kepler", "drag")]
    return [Task.of(*each) for each in solved_rows(laws)]


def test_the_yardstick_has_the_papers_size():
    assert sum(each.numel() for each in PhysFormer().parameters()) == 107_173


def test_the_residual_tells_true_curves_from_reversed_ones(tasks):
    for task in (tasks[0], tasks[3]):
        true, wrong = (
            task.residual(each, task.rows) for each in (task.rows.curves, task.rows.curves.flip(-1))
        )
        assert true < 0.2 * wrong


@pytest.mark.parametrize("style", ["by hand", "vmap", "compiled"])
def test_fast_variants_match_plain_losses_and_clipped_gradients(tasks, style):
    torch.manual_seed(0)
    plain = [Plain(), Plain()]
    fast = Batched(
        [each.model.eval() for each in plain], "by hand" if style == "compiled" else style, dropout=0
    )
    if style == "compiled":  # the traced forward and backward graphs, without the minute of C++ compilation
        fast.forward, tasks = torch.compile(fast.forward, fullgraph=True, backend="aot_eager"), tasks[:1]
    for task in tasks:  # later laws also test the optimiser's earlier steps
        picks = torch.randint(DRAWS, (2, BATCH))
        losses = fast.step(task, picks)
        for seed, each in enumerate(plain):
            torch.testing.assert_close(losses[seed], each.step(task, picks[seed, None]), rtol=1e-4, atol=0)
            expected = live_weights({name: array.grad for name, array in each.model.named_parameters()})
            for name, gradient in expected.items():
                torch.testing.assert_close(fast.gradients[name][seed], gradient, rtol=1e-2, atol=2e-5)


def test_masks_drop_at_the_papers_rate_and_keep_the_mean():
    values = np.concatenate([mask.flatten() for mask in Batched([PhysFormer()], "by hand").masks(5, 280)])
    assert np.mean(values == 0) == pytest.approx(DROPOUT, abs=0.001)
    assert values.mean() == pytest.approx(1, abs=0.001)
