import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from closed_forms import exact

from physjax.checker import has_residual, residual, residual_over_span
from physjax.errors import InputError
from physjax.laws import BUILT_IN, load_law, parse_law


def draws(name, count=4, points=50):
    law, random = load_law(name), np.random.default_rng(0)
    parameters = {parameter.name: parameter.at(random.random(count)) for parameter in law.parameters}
    grid, values, _ = exact(name, parameters, points)
    return law, grid, values, parameters


def bent(values):
    return values * (1 + 0.1 * np.sin(np.linspace(0, 9, values.shape[1]))[:, None])


def first_order(equation, extra=""):
    return parse_law(f'name = "own"\nequations = ["{equation}"]\nspan = 1\n{extra}\n[initial]\nx = 1')


@pytest.mark.parametrize("name", BUILT_IN)
def test_solutions_score_near_zero_in_both_precisions(name):
    law, grid, values, parameters = draws(name, 50)
    assert residual(law, grid, values, parameters).max() < 2e-4
    assert residual(law, grid, values.astype(np.float32), parameters).max() < 2e-4
    assert residual(law, grid, bent(values), parameters).min() > 0.01


@pytest.mark.parametrize("points", [50, 300, 5000])
def test_a_coefficient_ten_percent_off_scores_a_twentieth(points):
    law, grid, values, parameters = draws("rc", points=points)
    scores = residual(law, grid, values, parameters | {"R": 1.1 * parameters["R"]})
    assert scores == pytest.approx(0.1 / 2.1, rel=0.03)


@pytest.mark.parametrize("name", ["kepler", "lc"])
def test_the_float32_loss_has_the_float64_gradient_and_stays_finite(name):
    law, grid, values, parameters = draws(name)
    loss = jax.jit(jax.value_and_grad(lambda v, span, p: residual_over_span(law, span, v, p).sum()))
    values, peak = bent(values), abs(values).max(1, keepdims=True)
    value, gradient = loss(values, grid[:, -1], parameters)
    noise = np.random.default_rng(1).normal(size=values.shape)
    up, down = (
        residual(law, grid, values + sign * 1e-7 * peak * noise, parameters).sum() for sign in (1, -1)
    )
    assert value == pytest.approx(up, rel=1e-4)
    assert np.sum(np.asarray(gradient) * peak * noise) == pytest.approx((up - down) / 2e-7, rel=2e-3)
    for untrained in (0 * noise, 1e-5 * peak * noise, noise):
        assert all(np.isfinite(part).all() for part in loss(untrained, grid[:, -1], parameters))


@pytest.mark.parametrize(("name", "points"), [("damped", 50), ("beam", 300)])
def test_libraries_agree_on_an_uneven_grid(name, points):
    torch = pytest.importorskip("torch")
    law, grid, values, parameters = draws(name, points=points)
    kept = np.flatnonzero(np.arange(points) % 7 != 3)
    assert residual(law, grid[:, kept], values[:, kept], parameters).max() < 1e-3
    grid, values = grid[:, kept], bent(values)[:, kept]
    expected = residual(law, grid, values, parameters)

    each = jax.jit(jax.vmap(jax.value_and_grad(lambda v, g, p: residual(law, g, v, p))))
    scores, gradient = each(jnp.asarray(values), grid, parameters)
    assert scores == pytest.approx(expected, rel=1e-3)
    for times in (grid, torch.tensor(grid, requires_grad=True)):
        tensor = torch.tensor(values, requires_grad=True)
        scores = residual(law, times, tensor, {key: torch.tensor(value) for key, value in parameters.items()})
        scores.sum().backward()
        assert scores.detach().numpy() == pytest.approx(expected, rel=1e-9)
        assert tensor.grad.numpy() == pytest.approx(
            np.asarray(gradient), abs=2e-3 * float(abs(gradient).max())
        )


def test_a_parameter_can_be_fitted_through_it():
    law, grid, values, parameters = draws("spring", 1)
    k = parameters["k"][0]
    slope = jax.jit(jax.grad(lambda k: residual(law, grid[0], jnp.asarray(values[0]), parameters | {"k": k})))
    assert slope(0.9 * k) < 0 < slope(1.1 * k)


@pytest.mark.parametrize("unit", [1e-9, 1.0, 3600.0])
def test_it_does_not_depend_on_units(unit):
    law, grid, values, parameters = draws("rc")
    changed = parameters | {"C": parameters["C"] * unit, "V0": parameters["V0"] / unit}
    expected = residual(law, grid, bent(values), parameters)
    assert residual(law, grid * unit, bent(values) / unit, changed) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("equation", "solution"),
    [
        ("x' = -x*log(x/3)", lambda t: 3 * np.exp(-np.log(3) * np.exp(-t))),
        ("x' = exp(-x)", lambda t: np.log(np.e + t)),
        ("(1 + t)*(x' - 1) = x - 1 - t", lambda t: 1 + t),
        ("x' = -sqrt(x)", lambda t: (1 - t / 2) ** 2),
        ("x' = 2^t*log(2)", lambda t: 2**t),
        ("x' = 1e-60*x^-2*1e60/3", lambda t: (1 + t) ** (1 / 3)),
    ],
)
def test_functions_and_powers(equation, solution):
    grid = np.linspace(0, 1, 50)
    law, values = first_order(equation), solution(grid).astype(np.float32)
    assert residual(law, grid, values, {}) < 1e-4 < 0.01 < residual(law, grid, values + 0.2 * grid**2, {})


def test_an_orbit_of_radius_zero_is_no_solution():
    law, grid, values, parameters = draws("kepler")
    assert residual(law, grid, 0 * values, parameters).min() > 0.5


def test_bad_input_is_named():
    law, grid, values, parameters = draws("spring")
    with pytest.raises(InputError, match="missing parameter k"):
        residual(law, grid, values, {"m": 1})
    with pytest.raises(InputError, match="shape"):
        residual(law, grid, values[..., :1], parameters)
    with pytest.raises(InputError, match="does not increase"):
        residual(law, grid[:, ::-1], values, parameters)
    hidden = first_order("x' = -x", 'outputs = ["x\'"]')
    assert has_residual(law) and not has_residual(hidden)
    with pytest.raises(InputError, match="until x is among"):
        residual(hidden, grid, values[..., :1], {})


def test_what_each_part_loads():
    code = """
import sys
from physjax import checker
checker.check_energy({"energy_in_kj": "1 kWh", "energy_out_kj": "2 MJ", "stored_energy_change_kj": 0})
assert not {"numpy", "pint"} & set(sys.modules)
checker.residual, checker.check_trajectory
assert not {"jax", "torch", "scipy"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
