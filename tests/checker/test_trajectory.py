import json

import numpy as np
import pytest
from closed_forms import exact
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from physjax.checker import check_trajectories, check_trajectory
from physjax.errors import InputError
from physjax.laws import BUILT_IN, load_law, parse_law

SPRING = {"k": 4.0, "m": 1.0, "A": 0.5}


def own_law(equations, initial, span=10, outputs=None):
    lines = ['name = "own"', f"equations = {json.dumps(equations)}", f"span = {span}"]
    lines += [f"outputs = {json.dumps(outputs)}"] if outputs else []
    return parse_law(
        "\n".join([*lines, "[initial]", *(f'"{key}" = {value}' for key, value in initial.items())])
    )


def position_only(grid, position, **parameters):
    return check_trajectory(load_law("spring"), grid, position, SPRING | parameters, columns=["x"])


@pytest.mark.parametrize("name", BUILT_IN)
def test_truth_passes_and_each_fault_is_caught(name):
    law, random = load_law(name), np.random.default_rng(0)
    parameters = {parameter.name: parameter.at(random.random(100)) for parameter in law.parameters}
    grid, values, _ = exact(name, parameters)
    peak, leading = abs(values).max(1, keepdims=True), law.parameters[0].name

    def statuses(values, factor=1.0):
        changed = parameters | {leading: factor * parameters[leading]}
        return {verdict.status for verdict in check_trajectories(law, grid, values, changed)}

    wave = np.sin(random.uniform(0, 30, peak.shape) * np.linspace(0, 1, 50)[:, None] + 1)
    for error in (0, 0.003 * random.normal(size=values.shape), 0.001 * wave):
        assert statuses(values + error * peak) == {"consistent"}
    jump = 0.3 * peak * (np.arange(50) >= 25)[:, None]
    for wrong in (0 * values, 2 * values, -values, values + jump, values - jump):
        assert statuses(wrong) == {"violates_law"}
    assert statuses(values, 1.1) == statuses(values, 0.9) == {"violates_law"}
    assert statuses(np.nan * values) == {"cannot_check"}


@pytest.mark.parametrize("first", [1, 3, 47, 49])
def test_a_jump_at_the_edge_is_caught(first):
    grid, values, _ = exact("spring", SPRING)
    values[first:, 0] += 0.15
    assert check_trajectory(load_law("spring"), grid, values, {"k": 4, "m": 1}).status == "violates_law"


def test_reasons_say_what_fails_where_and_by_how_much():
    law = load_law("spring")
    grid, values, _ = exact("spring", SPRING)
    reason = check_trajectory(law, grid, 2 * values, SPRING).reason
    assert "initial condition on x fails: at t = 0 s the data give 1 m and the law 0.5 m" in reason
    assert "derivative of x fails" in check_trajectory(law, grid, values * [1, 1.2], SPRING).reason
    verdict = check_trajectory(law, grid, values, SPRING | {"k": 4.4})
    assert (
        "m*x'' + k*x = 0 fails, most near t =" in verdict.reason
        and f"{verdict.residual:.1%}" in verdict.reason
    )
    beam = {"L": 2, "P": 1e4, "E": 2e11, "I": 1e-6}
    grid, values, _ = exact("beam", beam)
    assert (
        "final condition on w fails"
        in check_trajectory(load_law("beam"), grid, values + 1e-3 * grid[:, None], beam).reason
    )


def test_conditions_that_cannot_apply_are_skipped_and_named():
    law = load_law("spring")
    grid, values, _ = exact("spring", SPRING)
    without = check_trajectory(law, grid, 2 * values, {"k": 4, "m": 1})
    late = check_trajectory(law, grid[5:], 2 * values[5:], SPRING)
    assert without.status == late.status == "consistent"
    assert "no value was given for A" in without.reason and "do not reach" in late.reason


def test_what_cannot_be_told_is_not_passed():
    random = np.random.default_rng(0)
    grid, values, _ = exact("spring", SPRING)
    orbit = {"a": 1e11, "M": 1e30, "e": 0.3}
    times, path, _ = exact("kepler", orbit)
    for verdict, cause in [
        (position_only(grid, values[:, 0] + 0.5 * random.normal(size=50)), "noisy"),
        (position_only(grid[:5], values[:5, 0]), "5 usable"),
        (position_only(grid, np.append(values[1:, 0], np.inf)), "infinite"),
        (check_trajectory(load_law("kepler"), times, path[:, 0], orbit, columns=["x"]), "do not observe"),
        (check_trajectory(own_law(["x' = log(x)"], {"x": 1}), grid + 1, -1 - grid, {}), "undefined"),
    ]:
        assert verdict.status == "cannot_check" and cause in verdict.reason


def test_an_offset_hides_no_error():
    law, grid = own_law(["T' = -0.4*T + 0.4*293"], {"T": 298}), np.linspace(0, 10, 50)
    assert check_trajectory(law, grid, 293 + 5 * np.exp(-0.4 * grid), {}).status == "consistent"
    assert check_trajectory(law, grid, 293 + 5 * np.exp(-0.48 * grid), {}).status == "violates_law"


def test_constant_outputs_and_formulas():
    law = own_law(["x' = -x", "y' = 1 - y"], {"x": 1, "y": 1}, 3, ["x", "y", "x^2"])
    grid = np.linspace(0, 3, 50)
    values = np.stack([np.exp(-grid), 1 + 0 * grid, np.exp(-2 * grid)], -1)
    assert check_trajectory(law, grid, values, {}).status == "consistent"
    assert "output x^2 fails" in check_trajectory(law, grid, values * [1, 1, 1.2], {}).reason
    values[:, 1] += 5e-4 * np.sin(grid)
    assert check_trajectory(law, grid, values, {}, accuracy=1e-3).status == "consistent"


def recordings():
    random, even = np.random.default_rng(0), np.linspace(0, 30, 3000)

    def truth(times):
        return 0.5 * np.cos(2 * times) + 0.002 * random.normal(size=len(times))

    scattered, gapped = np.sort(random.uniform(0, 30, 2000)), np.delete(even, slice(900, 1700))
    glitches = 0.2 * np.isin(np.arange(3000) // 2, [400, 900, 1300])
    yield "14 rows", even[:420:30], truth(even[:420:30])
    yield "scattered", scattered, truth(scattered)
    yield "repeated stamps", np.round(even / 0.03) * 0.03, truth(even)
    yield "gap", gapped, truth(gapped)
    yield "every other blank", even, np.where(np.arange(3000) % 2, np.nan, truth(even))
    yield "coarse converter", even, np.round(truth(even) / 0.05) * 0.05
    yield "glitches", even, truth(even) + glitches
    yield "epoch", even + 1.7e9, truth(even)
    yield "backwards", even[::-1], truth(even[::-1])


@pytest.mark.parametrize(
    ("kind", "grid", "position"), list(recordings()), ids=[each[0] for each in recordings()]
)
def test_recordings_get_the_verdict_of_their_law(kind, grid, position):
    assert position_only(grid, position).status == "consistent"
    assert position_only(grid, position, k=5.2).status == "violates_law"


def test_a_short_fault_in_a_long_record_is_located():
    grid = np.linspace(0, 3000, 40_000)
    verdict = position_only(grid, 0.5 * np.cos(2 * grid) * (abs(grid - 2000) > 2))
    assert verdict.status == "violates_law"
    assert float(verdict.reason.split("t = ")[1].split()[0]) == pytest.approx(2000, abs=4)


def test_time_must_increase():
    with pytest.raises(InputError, match="does not increase"):
        position_only(np.tile([1.0, 2.0], 10), np.ones(20))


HARD = {
    "van der pol": (
        ["x'' = 100*(1 - x^2)*x' - x"], {"x": 2, "x'": 0}, 300,
        lambda t, y: [y[1], 100 * (1 - y[0] ** 2) * y[1] - y[0]],
    ),
    "robertson": (
        ["a' = -0.04*a + 1e4*b*c", "b' = 0.04*a - 1e4*b*c - 3e7*b^2", "c' = 3e7*b^2"], {"a": 1, "b": 0, "c": 0}, 4e4,
        lambda t, y: [1e4 * y[1] * y[2] - 0.04 * y[0], 0.04 * y[0] - 1e4 * y[1] * y[2] - 3e7 * y[1] ** 2, 3e7 * y[1] ** 2],
    ),
    "lorenz": (
        ["x' = 10*(y - x)", "y' = x*(28 - z) - y", "z' = x*y - 8/3*z"], {"x": 1, "y": 1, "z": 1}, 15,
        lambda t, y: [10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]],
    ),
    "flame": (["x' = x^2 - x^3"], {"x": 1e-3}, 2000, lambda t, y: y**2 - y**3),
    "bounce": (
        ["x'' = -10 + 1e5*max(0, -x)"], {"x": 1, "x'": 0}, 4, lambda t, y: [y[1], 1e5 * max(0, -y[0]) - 10]
    ),
    "pulse": (
        ["x' = -x + 100*exp(-((t - 2.03)/0.01)^2)"], {"x": 1}, 5,
        lambda t, y: 100 * np.exp(-(((t - 2.03) / 0.01) ** 2)) - y,
    ),
    "aliased drive": (["x' = -x + 50*sin(63*t)"], {"x": 1}, 5, lambda t, y: 50 * np.sin(63 * t) - y),
    "boundary layer": (
        ["x'' + 1000*x' + 1000*x = 0"], {"x": 1, "x'": 50}, 4, lambda t, y: [y[1], -1000 * (y[0] + y[1])]
    ),
    "coupled": (
        ["2*u'' + v'' = -2*sin(u)", "v'' + cos(u - v)*u'' = -v"], {"u": 1, "u'": 0, "v": 0, "v'": 1}, 20,
        lambda t, y: np.insert(
            np.linalg.solve([[2, 1], [np.cos(y[0] - y[2]), 1]], [-2 * np.sin(y[0]), -y[2]]), [0, 1], y[1::2]
        ),
    ),
    "third order": (
        ["x''' = -2.017*x'' + x'^2 - x"], {"x": 0, "x'": 0, "x''": 1}, 50,
        lambda t, y: [y[1], y[2], y[1] ** 2 - 2.017 * y[2] - y[0]],
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", HARD)
def test_no_grid_makes_a_true_solution_look_false(name):
    equations, initial, span, field = HARD[name]
    law, random = own_law(equations, initial, span), np.random.default_rng(0)
    options = {"rtol": 1e-9, "atol": 1e-12, "max_step": span / 1000, "dense_output": True}
    solution = solve_ivp(field, (0, span), list(initial.values()), "LSODA", **options).sol
    outputs = [list(initial).index(output) for output in law.outputs]
    for points in (9, 14, 33, 50, 51, 74, 200):
        logarithmic = np.append(0, np.geomspace(span / 1e5, span, points))
        for grid in (np.linspace(0, span, points), np.sort(random.uniform(0, span, points)), logarithmic):
            assert check_trajectory(law, grid, solution(grid).T[:, outputs], {}).status != "violates_law"


def test_a_stiff_linear_law_can_still_be_violated():
    circuit = {"R": 1e4, "C": 1e-5, "V0": 5}
    grid, values, _ = exact("rc", circuit)
    assert check_trajectory(load_law("rc"), grid, values, circuit | {"R": 10}).status == "violates_law"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.floats(0, 1e9) | st.integers(0, 30), st.floats()), max_size=30),
    st.sampled_from(["rc", "beam"]),
)
def test_any_numbers_get_a_verdict(rows, name):
    law = load_law(name)
    grid, values = np.array(sorted(rows, key=lambda row: row[0]), float).reshape(-1, 2).T
    try:
        verdict = check_trajectory(law, grid, values, {parameter.name: 1 for parameter in law.parameters})
    except InputError as error:
        assert "does not increase" in str(error)
    else:
        assert verdict.reason and json.dumps(verdict.as_dict(), allow_nan=False)
