"""Laws that defeat a plain solver, against SciPy or a closed form."""

import json

import numpy as np
import pytest
from scipy.integrate import solve_bvp, solve_ivp
from scipy.linalg import expm
from scipy.special import erf

from physjax import InputError, simulate
from physjax.laws import parse_law


def law(equations, span, initial, final=None, outputs=None, **definitions):
    lines = ['name = "test"', f"equations = {json.dumps(equations)}", f"span = {json.dumps(span)}"]
    lines += [f"outputs = {json.dumps(outputs)}"] if outputs else []
    for name, table in (("initial", initial), ("final", final or {}), ("definitions", definitions)):
        lines += [f"[{name}]", *(f'"{key}" = {json.dumps(value)}' for key, value in table.items())]
    return parse_law("\n".join(lines))


def assert_close(values, truth, share=1e-6):
    truth = np.reshape(truth, values.shape)
    assert (np.abs(values - truth).max(axis=0) / np.abs(truth).max(axis=0)).max() < share


def scipy_solution(field, start, grid, method="DOP853", atol=1e-14):
    return solve_ivp(field, (0, grid[-1]), start, method, grid, rtol=1e-11, atol=atol).y.T


@pytest.mark.parametrize("span", [4e4, 1e11])
def test_robertson(span):
    equations = ["a' = -0.04*a + 1e4*b*c", "b' = 0.04*a - 1e4*b*c - 3e7*b^2", "c' = 3e7*b^2"]
    result = simulate(law(equations, span, {"a": 1, "b": 0, "c": 0}))

    def field(_, y):
        back, pair = 0.04 * y[0] - 1e4 * y[1] * y[2], 3e7 * y[1] ** 2
        return [-back, back - pair, pair]

    assert_close(result.values, scipy_solution(field, [1, 0, 0], result.grid, "LSODA", 1e-22))


def test_van_der_pol():
    result = simulate(law(["x'' = 1000*(1 - x^2)*x' - x"], 3000, {"x": 2, "x'": 0}, outputs=["x", "x'"]))
    truth = scipy_solution(
        lambda _, y: [y[1], 1000 * (1 - y[0] ** 2) * y[1] - y[0]], [2, 0], result.grid, "LSODA"
    )
    assert_close(result.values, truth, 1e-5)


def test_stiff_and_driven():
    result = simulate(law(["x' = -1e7*(x - cos(t)) - sin(t)"], 10, {"x": 1}))
    assert_close(result.values, np.cos(result.grid))


def test_double_pendulum():
    equations = [
        "2*a'' + b''*cos(a - b) + b'^2*sin(a - b) + 2*9.81*sin(a) = 0",
        "b'' + a''*cos(a - b) - a'^2*sin(a - b) + 9.81*sin(b) = 0",
    ]
    result = simulate(law(equations, 6, {"a": 2, "b": 1, "a'": 0, "b'": 0}))

    def field(_, y):
        cos, sin = np.cos(y[0] - y[1]), np.sin(y[0] - y[1])
        forces = [-(y[3] ** 2) * sin - 19.62 * np.sin(y[0]), y[2] ** 2 * sin - 9.81 * np.sin(y[1])]
        return [*y[2:], *np.linalg.solve([[2, cos], [cos, 1]], forces)]

    assert_close(result.values, scipy_solution(field, [2, 1, 0, 0], result.grid)[:, :2], 1e-5)


def test_coupling_that_needs_a_pivot():
    equations = ["1e-20*(0*x' + y' + z') = 5e-20*cos(t)", "x' + z' = 4*cos(t)", "1e9*(x' + y') = 3e9*cos(t)"]
    result = simulate(law(equations, 3, {"x": 0, "y": 0, "z": 0}))
    assert_close(result.values, np.outer(np.sin(result.grid), [1, 2, 3]))


def test_driven_circuit_at_nanosecond_scale():
    equation = "1e-8*q'' + 2*q' + q/1e-12 = 5*sin(9e9*t)"
    result = simulate(law([equation], 1e-8, {"q": 0, "q'": 0}, outputs=["q", "q'"]))
    truth = scipy_solution(
        lambda t, y: [y[1], 500 * np.sin(9 * t) - 0.2 * y[1] - 100 * y[0]], [0, 0], 1e9 * result.grid
    )
    assert_close(result.values, truth * [1e-12, 1e-3])


def test_states_forty_orders_apart():
    result = simulate(law(["x' = -x", "y' = 1e-20*cos(300*t)"], 1, {"x": 1e20, "y": 0}))
    assert_close(result.values, np.c_[1e20 * np.exp(-result.grid), 1e-20 * np.sin(300 * result.grid) / 300])


def test_long_chain_from_zero():
    equations = ["x0' = -x0", *(f"x{i}' = x{i - 1} - x{i}" for i in range(1, 14))]
    result = simulate(law(equations, 10, {f"x{i}": int(i == 0) for i in range(14)}))
    assert_close(result.values, expm(result.grid[:, None, None] * (np.eye(14, k=-1) - np.eye(14)))[:, :, 0])


def test_population_that_almost_dies_out():
    result = simulate(law(["x' = -40*sin(t)*x"], "2*pi", {"x": 1}, outputs=["x", "log(x)"]))
    logarithm = 40 * (np.cos(result.grid) - 1)
    assert_close(result.values, np.c_[np.exp(logarithm), logarithm])


def test_equilibrium_that_only_rounding_disturbs():
    result = simulate(law(["0.3*x'' = 0.3*9.81 - 7*x - 0.1*x'"], 50, {"x": "0.3*9.81/7 + 1e-16", "x'": 0}))
    assert_close(result.values, np.full(50, 0.3 * 9.81 / 7), 1e-12)


def test_a_thousand_periods():
    result = simulate(law(["x'' = -x"], 6300, {"x": 1, "x'": 0}))
    assert_close(result.values, np.cos(result.grid))


@pytest.mark.parametrize(
    ("forcing", "integral"),
    [
        ("(1 + sign(t - 0.37))/2", lambda t: np.maximum(t - 0.37, 0)),
        ("sign(t - 0.5) - sign(t - 0.50001)", lambda t: 2 * np.clip(t - 0.5, 0, 1e-5)),
        ("exp(-((t - 0.3)/1e-5)^2)", lambda t: np.sqrt(np.pi) * 5e-6 * (1 + erf((t - 0.3) / 1e-5))),
        ("max(0, 1e-4 - abs(t - 0.7))", lambda t: 1e-8 * (t > 0.7)),
        ("sign(sin(40*t))", lambda t: np.arccos(np.cos(40 * t)) / 40),
    ],
)
def test_jumps_and_narrow_pulses(forcing, integral):
    result = simulate(law([f"x' = {forcing}"], 1, {"x": 0}))
    assert_close(result.values, integral(result.grid))


def test_dry_friction_sticks():
    result = simulate(law(["x'' = -x - 0.15*sign(x')"], 15, {"x": 1, "x'": 0}))
    t = np.minimum(result.grid, 3 * np.pi)
    swing = t // np.pi
    assert_close(result.values, (0.85 - 0.3 * swing) * np.cos(t) + 0.15 * (-1) ** swing, 1e-4)


def test_lane_emden_starts_at_its_singular_point():
    result = simulate(law(["y'' + 2/t*y' + y = 0"], 6, {"y": 1, "y'": 0}))
    assert_close(result.values, np.sinc(result.grid / np.pi))


def test_outputs_may_be_highest_derivatives_definitions_and_constants():
    oscillator = law(
        ["2*x'' = -8*x"], 5, {"x": 1, "x'": 0}, outputs=["x''", "energy", "3"], energy="x'^2 + 4*x^2"
    )
    result = simulate(oscillator)
    assert_close(result.values, np.c_[-4 * np.cos(2 * result.grid), np.full(50, 4), np.full(50, 3)])
    assert result.answer is None


def test_blasius_has_the_published_wall_shear():
    blasius = law(["f''' + f*f''/2 = 0"], 15, {"f": 0, "f'": 0}, {"f'": 1}, ["f''"])
    assert simulate(blasius).values[0, 0] == pytest.approx(0.332057336215, abs=1e-8)


@pytest.mark.parametrize("rate", [3, 20, 2000])
def test_boundary_layers(rate):
    result = simulate(law([f"y'' = {rate}^2*y"], 1, {"y": 1}, {"y": 1}))
    t = result.grid
    assert_close(result.values, (np.exp(-rate * t) + np.exp(-rate * (1 - t))) / (1 + np.exp(-rate)), 1e-5)


@pytest.mark.parametrize(
    ("right", "field", "end"),
    [("-2*exp(y)", lambda y: -2 * np.exp(y), 0), ("10*sinh(10*y)", lambda y: 10 * np.sinh(10 * y), 1)],
    ids=["bratu", "troesch"],
)
def test_nonlinear_two_point_problems(right, field, end):
    result = simulate(law([f"y'' = {right}"], 1, {"y": 0}, {"y": end}))
    mesh = np.linspace(0, 1, 200)
    truth = solve_bvp(
        lambda _, y: [y[1], field(y[0])],
        lambda a, b: [a[0], b[0] - end],
        mesh,
        np.zeros((2, 200)),
        tol=1e-6,
        max_nodes=10**5,
    )
    assert truth.success
    assert_close(result.values, truth.sol(result.grid)[0], 1e-5)


def test_clamped_microbeam():
    result = simulate(law(["1e-14*w'''' = 1e-3"], 1e-4, {"w": 0, "w'": 0}, {"w": 0, "w'": 0}))
    assert_close(result.values, 1e11 * result.grid**2 * (1e-4 - result.grid) ** 2 / 24)


def test_condition_at_the_far_end_only():
    result = simulate(law(["x' = -1/x"], 1, {}, {"x": 2}))
    assert_close(result.values, np.sqrt(6 - 2 * result.grid))


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (law(["x' = x^2"], 3, {"x": 0.8}), "blows up .*at t = 1.25"),
        (law(["x' = 1/(1.5 - t)"], 2, {"x": 0}), "blows up .*at t = 1.5"),
        (law(["x' = exp(x)"], 2, {"x": 0}), r"blows up .*at t = 1\b"),
        (law(["x' = log(x - 2)"], 2, {"x": 1}), "undefined at t = 0"),
        (law(["x' + y' = 1", "2*x' + 2*y' = x"], 2, {"x": 1, "y": 0}), "do not fix every highest"),
        (law(["x' = -1"], 2, {"x": 1}, outputs=["sqrt(x)"]), r"sqrt\(x\) is not finite at t = 1.02"),
        (law(["x'' = -x"], 1e9, {"x": 1, "x'": 0}), "limit of 2,000,000 steps"),
        (law(["y'' = -y"], "pi", {"y": 0}, {"y": 1}), "no single solution"),
        (law(["y'' = -5*exp(y)"], 1, {"y": 0}, {"y": 0}), "no single solution"),
    ],
)
def test_failures_say_where(problem, message):
    with pytest.raises(InputError, match=message):
        simulate(problem)


def test_stiff_square_wave():
    result = simulate(law(["1e-9*v' = sign(sin(20*t + 0.1)) - v"], 1, {"v": 1}))
    assert_close(result.values, np.sign(np.sin(20 * result.grid + 0.1)))


def test_friction_that_never_lets_go():
    assert not simulate(law(["v' = 0.5 - sign(v)"], 3, {"v": 0})).values.any()


def test_stiff_system_of_many_states():
    equations = [f"u{i}' = {10**i}*({f'u{i - 1}' if i else 1} - u{i})" for i in range(8)]
    result = simulate(law(equations, 3, {f"u{i}": 0 for i in range(8)}))
    matrix = 10.0 ** np.arange(8)[:, None] * (np.eye(8, k=-1) - np.eye(8))
    assert_close(result.values, 1 - expm(result.grid[:, None, None] * matrix).sum(axis=2))


def test_free_convection_finds_the_physical_branch():
    """Ostrach's wall values for a Prandtl number of 0.72. A branch with reversed flow also fits."""
    equations = ["f''' + 3*f*f'' - 2*f'^2 + T = 0", "T'' + 3*0.72*f*T' = 0"]
    plate = law(equations, 10, {"f": 0, "f'": 0, "T": 1}, {"f'": 0, "T": 0}, ["f''", "T'"])
    assert simulate(plate).values[0] == pytest.approx([0.6760, -0.5046], abs=1e-4)


def test_boundary_layers_beside_a_jump():
    result = simulate(law(["y'' = 1e4*(y - sign(t - 0.5))"], 1, {"y": -1}, {"y": 1}))
    offset = result.grid - 0.5
    assert_close(result.values, np.sign(offset) * (1 - np.exp(-100 * np.abs(offset))), 1e-5)
