"""The ten laws against their closed forms, and how batches behave."""

import closed_forms
import jax
import numpy as np
import pytest
from scipy import stats

from physjax import InputError, load_law, simulate
from physjax.laws import BUILT_IN, parse_law
from physjax.simulation import draw_parameters, solve_draws, span_of

LAWS = [load_law(name) for name in BUILT_IN]
DRAWS = [draw_parameters(law, 201, np.random.default_rng(0)) for law in LAWS]
GROWTH = parse_law("""
    name = "growth"
    equations = ["x' = a*x^2"]
    span = "T"
    parameters = { a.range = [-1, 2], T.range = [-1, 1] }
    initial.x = 1
""")


def by_name(law, draws):
    return {parameter.name: column for parameter, column in zip(law.parameters, draws.T, strict=True)}


def error(values, truth):
    return (np.abs(values - truth).max(axis=-2) / np.abs(truth).max(axis=-2)).max()


@pytest.fixture(scope="module")
def solved():
    return solve_draws(LAWS, DRAWS, 50)


@pytest.mark.parametrize("index", range(10), ids=BUILT_IN)
def test_closed_forms(solved, index):
    law, result = LAWS[index], solved[index]
    grid, values, answer = closed_forms.exact(law.name, by_name(law, DRAWS[index]))
    assert result.ok.all()
    assert error(result.values, values) < 1e-7
    np.testing.assert_allclose(result.grid, grid, 1e-13)
    np.testing.assert_allclose(result.answer, answer, 1e-13)
    np.testing.assert_allclose(span_of(law, by_name(law, DRAWS[index])), grid[:, -1], 1e-13)


def test_a_draw_alone_matches_the_draw_in_company(solved):
    index = BUILT_IN.index("kepler")
    alone = simulate("kepler", by_name(LAWS[index], DRAWS[index][77]), tolerance=1e-9)
    assert (alone.grid.shape, alone.values.shape, alone.answer.shape) == ((50,), (50, 2), ())
    assert error(alone.values, solved[index].values[77]) < 1e-10
    assert alone.values.dtype == np.float64
    assert not jax.config.jax_enable_x64


@pytest.mark.parametrize("points", [2, 5001])
def test_accuracy_holds_at_any_time_scale_and_any_number_of_points(points):
    parameters = {"k": 10.0 ** np.arange(-24, 25, 6), "m": 1, "A": 10.0 ** np.arange(-40, 41, 10)}
    values = simulate("spring", parameters, points).values
    peaks = np.stack([parameters["A"], parameters["A"] * parameters["k"] ** 0.5], axis=-1)[:, None]
    assert np.abs((values - closed_forms.exact("spring", parameters, points)[1]) / peaks).max() < 1e-8


def test_the_tolerance_sets_the_error():
    parameters = {"a": 1e11, "M": 1e30, "e": 0.7}
    truth = closed_forms.exact("kepler", parameters)[1]
    loose, tight = (error(simulate("kepler", parameters, tolerance=x).values, truth) for x in (1e-5, 1e-12))
    assert tight < 1e-9 < 1e-6 < loose < 1e-2


def test_failed_draws_are_marked_and_spoil_no_other():
    (result,) = solve_draws([GROWTH], [np.array([[0.5, 1], [2, 1], [1, -1], [np.nan, 1], [-1e9, 1]])], 50)
    assert result.ok.tolist() == [True, False, False, False, True]
    assert np.isnan(result.values[1:4]).all()
    np.testing.assert_allclose(
        result.values[[0, 4], :, 0], 1 / (1 - np.outer([0.5, -1e9], result.grid[0])), atol=1e-8
    )
    assert "at t = 0.5" in result.failures[1]
    assert "the span is -1" in result.failures[2]
    with pytest.raises(InputError, match=r"a = 2, T = 1 \(1 of 2 draws fail; the first is at index 1\)"):
        simulate(GROWTH, {"a": [0.5, 2], "T": 1})


def test_no_draws():
    results = solve_draws([GROWTH, LAWS[0]], [np.zeros((0, 2)), np.zeros((0, 5))], 50)
    assert [result.values.shape for result in results] == [(0, 50, 1)] * 2


def test_stiff_draws_beside_easy_ones():
    law = parse_law("""
        name = "follower"
        equations = ["x' = -k*(x - cos(t)) - sin(t)"]
        span = 5
        parameters.k.range = [1, 1e9]
        initial.x = 2
    """)
    rates = np.geomspace(1, 1e9, 150)
    result = simulate(law, {"k": rates})
    assert (
        error(result.values, (np.cos(result.grid) + np.exp(-rates[:, None] * result.grid))[..., None]) < 1e-7
    )


def test_draws_follow_their_ranges_and_scales():
    a, _, e = draw_parameters(load_law("kepler"), 2000, np.random.default_rng(1)).T
    assert stats.kstest(a, stats.loguniform(1e11, 6e11).cdf).pvalue > 0.01
    assert stats.kstest(e, stats.uniform(0.05, 0.65).cdf).pvalue > 0.01
    assert abs(np.corrcoef(a, e)[0, 1]) < 0.1


@pytest.mark.parametrize(
    "options", [{"points": 1}, {"points": 2.5}, {"points": 10**9}, {"tolerance": np.nan}]
)
def test_bad_options(options):
    with pytest.raises(InputError, match=next(iter(options))):
        simulate("drag", {"m": 1, "b": 1}, **options)
