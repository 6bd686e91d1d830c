"""One seed's surrogate against solvers that are asked for no more accuracy than it has."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.processes import call, seconds_each, seconds_of
from benchmarks.tables import Result, Target, table
from physjax.errors import InputError
from physjax.laws import Law, load_law

TITLE = "Prediction against solvers"
STIFF = Path(__file__).parent / "laws" / "robertson.toml"
TOLERANCES = [scale * 10.0**-power for power in range(2, 9) for scale in (1, 0.3)]
ERROR_DRAWS, SCIPY_DRAWS = 1024, 100
SOLVER_SECONDS = 10.0  # a solver that would need longer is timed on fewer draws


# What a SciPy user would write: the field, the first state, and the size of each state. To hand SciPy an
# interpreter of the law's expression tree instead would make it look slower than it is.
def damped(k: float, m: float, amplitude: float, c: float) -> tuple[Any, ...]:
    start = [amplitude, -amplitude * c / (2 * m)]
    return lambda state, _: (state[1], -(c * state[1] + k * state[0]) / m), start, [amplitude, amplitude]


def robertson(k1: float, k2: float, k3: float) -> tuple[Any, ...]:
    def field(state: Any, _: float) -> tuple[float, ...]:
        a, b, c = state
        return k3 * b * c - k1 * a, k1 * a - k2 * b * b - k3 * b * c, k2 * b * b

    return field, [1, 0, 0], [1, 1e-6, 1]


def measure(smoke: bool) -> Result:
    return call(time_laws, *((2048, 50) if smoke else (100_000, None)))


def time_laws(draws: int, steps: int | None) -> Result:
    import physjax

    laws: dict[str, Any] = {"easy": (load_law("damped"), damped), "stiff": (load_law(STIFF), robertson)}
    with tempfile.TemporaryDirectory() as scratch:
        run = physjax.train(
            [law for law, _ in laws.values()], seeds=1, steps=steps, out=Path(scratch) / "run"
        )
        timings = {
            kind: _time_law(run.surrogate(law, seed=0), law, by_hand, draws)
            for kind, (law, by_hand) in laws.items()
        }
    return {"draws": draws, "laws": timings}


def _time_law(surrogate: Callable[..., Any], law: Law, by_hand: Callable[..., Any], draws: int) -> Result:
    import numpy as np
    from scipy.integrate import odeint

    from physjax import simulate
    from physjax.simulation import draw_parameters
    from physjax.simulation.datasets import named
    from physjax.training.metrics import draw_errors

    drawn = draw_parameters(law, draws, np.random.default_rng(0))
    truth = simulate(law, named(law, drawn[:ERROR_DRAWS]))

    def error(values: np.ndarray) -> float:
        return float(draw_errors(values[:ERROR_DRAWS], truth.values[: len(values)]).mean())

    def predict() -> np.ndarray:
        return np.asarray(surrogate(named(law, drawn)).values)

    def with_diffrax(count: int, tolerance: float) -> np.ndarray:
        return simulate(law, named(law, drawn[:count]), tolerance=tolerance).values

    def with_scipy(count: int, tolerance: float) -> np.ndarray:
        problems = zip((by_hand(*row) for row in drawn[:count].tolist()), truth.grid, strict=False)
        return np.stack(
            [
                odeint(field, start, grid, rtol=tolerance, atol=tolerance * np.array(sizes), mxstep=5000)
                for (field, start, sizes), grid in problems
            ]
        )

    def matched(solve: Callable[[int, float], np.ndarray], sample: int, most: int) -> Result:
        for tolerance in TOLERANCES:
            try:
                if (reached := error(solve(sample, tolerance))) <= goal:
                    projected = seconds_of(lambda: solve(sample, tolerance)) / sample  # noqa: B023
                    count = min(most, max(sample, int(SOLVER_SECONDS / projected)))
                    seconds = seconds_of(lambda: solve(count, tolerance)) * draws / count  # noqa: B023
                    return {
                        "tolerance": tolerance,
                        "error": reached,
                        "draws_timed": count,
                        "seconds": seconds,
                    }
            except InputError:  # so loose that some draw failed
                continue
        raise ArithmeticError(f"no tolerance gives {law.name} the surrogate's error of {goal:.2g}")

    goal = error(predict())
    return {
        "law": law.name,
        "surrogate": {
            "tolerance": None,
            "error": goal,
            "draws_timed": draws,
            "seconds": seconds_each(predict, 1.0),
        },
        "diffrax": matched(with_diffrax, ERROR_DRAWS, draws),
        "scipy": matched(with_scipy, SCIPY_DRAWS, ERROR_DRAWS),
    }


def targets(result: Result) -> list[Target]:
    stiff = result["laws"]["stiff"]
    ratio = stiff["diffrax"]["seconds"] / stiff["surrogate"]["seconds"]
    return [Target("The surrogate against diffrax, on a stiff law", ratio, "at least", 10, "×")]


def describe(result: Result) -> list[str]:
    methods = {
        "surrogate": "surrogate, one seed",
        "diffrax": "diffrax, batched",
        "scipy": "SciPy `odeint`, one core",
    }
    return [
        f"{result['draws']:,} draws, warm, with the result as a NumPy array. The surrogate has the default "
        "recipe, and its training is not counted. Each solver has the loosest tolerance, in half decades "
        "from 0.01, at which its error is no larger than the surrogate's. diffrax runs through "
        "`physjax.simulate`, and SciPy (LSODA) on a field written as a Python function. Where fewer draws "
        "were timed, the time is scaled up. "
        "A solver may be far more accurate than the surrogate even at its loosest: compare the errors too.",
        table(
            ("Law", "Method", "Tolerance", "Error", "Draws timed", "s", "Time over the surrogate's"),
            [
                (
                    f"{law['law']} ({kind})",
                    label,
                    *(law[method][key] for key in ("tolerance", "error", "draws_timed", "seconds")),
                    law[method]["seconds"] / law["surrogate"]["seconds"],
                )
                for kind, law in result["laws"].items()
                for method, label in methods.items()
            ],
        ),
    ]
