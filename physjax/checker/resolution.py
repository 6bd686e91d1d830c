"""Whether the grid follows what the law can do between samples. If not, a true solution may look like anything.

The law answers this, not the data: a jump in a slow law is a violation, and in a stiff one it may be physics.
"""

from collections.abc import Iterator

import numpy as np

from physjax.checker.balances import Balance, Plan
from physjax.checker.case import Case, State, total_of
from physjax.checker.samples import Curves
from physjax.laws import Apply, Expression, Symbol, fold

FASTEST_SWING = 1.3  # radians or e-foldings a step: about five samples a period
FASTEST_DECAY = 2.0
_ENTRIES = 1_000_000  # of Jacobians, held at once


def unresolved(case: Case, where: np.ndarray) -> np.ndarray:
    """The samples near which the law is too quick for the grid. Those outside `where` count as such."""
    linear = _is_linear(case.plan)
    result = ~where
    for state in [case.state] if linear else _probes(case):
        swing, decay = rates(case, where, state)
        # A quick decay in a linear law hides nothing once it has died away. In others it may hide a spike.
        result |= (swing > FASTEST_SWING) | ((decay > FASTEST_DECAY) & (_is_rough(case) if linear else True))
    return result


def _probes(case: Case) -> Iterator[State]:
    """The samples, halfway to the ones before, and where the law was taking them: a wall may stand there."""
    changes = {key: np.diff(case.state[key], prepend=case.state[key][:, :1]) for key in case.plan.sources}
    yield case.state
    yield {**case.state, **{key: case.state[key] - change / 2 for key, change in changes.items()}}
    ahead, spacing = dict(case.state), case.samples.spacing
    for symbol in case.plan.law.states:
        if symbol.key in changes:
            depth = case.plan.law.unknowns[symbol.name] - symbol.order
            highest = case.highest[..., list(case.plan.law.unknowns).index(symbol.name)]
            limit = 2 * abs(np.roll(changes[symbol.key], 1, axis=-1))  # a lone jump is no heading
            drift = np.clip(changes[symbol.key], -limit, limit) * spacing if depth > 1 else 0
            ahead[symbol.key] = ahead[symbol.key] + drift + highest * (case.samples.step * spacing) ** depth
    yield ahead


def rates(case: Case, where: np.ndarray, state: State) -> tuple[Curves, Curves]:
    """Per step, from the eigenvalues of the law's Jacobian: its fastest oscillation or growth, and decay."""
    plan, samples = case.plan, case.samples
    sizes = {}
    for key, (column, steps) in plan.sources.items():
        peak = abs(samples.signals[column].values).max(-1, keepdims=True)
        sizes[key] = np.where(peak > 0, peak, 1) / samples.step**steps
    if plan.law.variable not in plan.keys and _is_linear(plan):
        where = np.broadcast_to(np.arange(samples.points) == 0, where.shape)  # the same everywhere
        reach = (slice(None), slice(1))
    else:
        reach = (slice(None), slice(None))

    swing, decay = np.zeros((2, *where.shape))
    rows, points = np.nonzero(where)
    chunk = max(1, _ENTRIES // len(plan.law.states) ** 2)
    for at in ((rows[i : i + chunk], points[i : i + chunk]) for i in range(0, len(rows), chunk)):
        here, sized = ({k: np.broadcast_to(v, where.shape)[at] for k, v in d.items()} for d in (state, sizes))
        swing[at], decay[at] = _extremes(_jacobians(plan, here, sized) * samples.step[at[0], :, None])
    return swing[reach] * samples.spacing, decay[reach] * samples.spacing


def _jacobians(plan: Plan, state: State, sizes: State) -> np.ndarray:
    """Of the first-order system, with each state measured against its size."""
    law, count = plan.law, len(state[plan.law.variable])
    equations = plan.equations

    def slopes(symbols: tuple[Symbol, ...]) -> np.ndarray:
        matrix = np.zeros((count, len(equations), len(symbols)))
        for row, equation in enumerate(equations):
            for column, key in enumerate(symbol.key for symbol in symbols):
                if key in equation.keys:
                    up, down = ({**state, key: state[key] + nudge * sizes[key]} for nudge in (1e-6, -1e-6))
                    matrix[:, row, column] = (total_of(equation, up) - total_of(equation, down)) / 2e-6
        return np.nan_to_num(matrix, nan=0, posinf=0, neginf=0)

    mass, force = slopes(law.highest), slopes(law.states)
    singular = np.linalg.slogdet(mass).sign == 0
    mass[singular] = np.eye(len(equations))
    solved = np.linalg.solve(mass, -force)
    jacobians = np.zeros((count, len(law.states), len(law.states)))
    for row, symbol in enumerate(law.states):
        above = Symbol(symbol.name, symbol.order + 1)
        ratio = np.reshape(sizes.get(above.key, 0.0) / sizes.get(symbol.key, np.inf), (-1, 1))
        if above in law.highest:
            jacobians[:, row] = ratio * solved[:, law.highest.index(above)]
        else:
            jacobians[:, row, row + 1] = ratio[:, 0]
    jacobians[singular] = np.inf
    return jacobians


def _extremes(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    squared = matrices @ matrices
    # A bound on every eigenvalue, which spares most matrices the costly decomposition.
    bound = np.nan_to_num(np.linalg.norm(squared @ squared, axis=(1, 2)) ** 0.25, nan=np.inf, posinf=np.inf)
    swing, decay = bound.copy(), bound.copy()
    quick = (bound > 0.5) & np.isfinite(bound)
    eigenvalues = np.linalg.eigvals(matrices[quick])
    swing[quick] = np.maximum(eigenvalues.real, abs(eigenvalues.imag)).max(-1)
    decay[quick] = -eigenvalues.real.min(-1)
    return swing, decay


def _is_rough(case: Case) -> np.ndarray:
    limits = ((s, 150 * s.noise + s.precision) for s in case.samples.signals.values())
    return np.any([roughness(signal.values, 6) > limit for signal, limit in limits], axis=0)


def widened(curves: Curves, reach: int) -> Curves:
    """The largest value within `reach` samples."""
    result = curves.copy()
    for shift in range(1, min(reach + 1, curves.shape[-1])):
        np.maximum(result[:, shift:], curves[:, :-shift], out=result[:, shift:])
        np.maximum(result[:, :-shift], curves[:, shift:], out=result[:, :-shift])
    return result


def roughness(curves: Curves, order: int) -> Curves:
    return np.pad(abs(np.diff(curves, order)), ((0, 0), (order // 2, order // 2)), mode="edge")


def hidden_forcing(case: Case, balance: Balance) -> Curves:
    """How far the balance's own dependence on the variable strays between samples: a pulse, or an alias."""
    variable, times = case.plan.law.variable, case.samples.times
    stray = np.zeros_like(times)
    if variable not in balance.keys:
        return stray

    def after(steps: float) -> Curves:
        return total_of(balance, {**case.state, variable: times + steps * case.samples.step})

    first, last = after(0), after(1)
    golden = (np.arange(1, np.clip(200_000 // times.size, 4, 256)) * (5**0.5 - 1) / 2) % 1
    for part in golden:
        stray = np.fmax(stray, abs(after(part) - first - part * (last - first)))
    stray[:, -1] = 0  # that step lies beyond the data
    return widened(stray, 1 + case.samples.blurring)


def _is_linear(plan: Plan) -> bool:
    def degree(node: Expression, parts: list[int]) -> int:
        if not isinstance(node, Apply):
            return int(isinstance(node, Symbol) and node.name in plan.law.unknowns)
        if node.operator in ("add", "sub", "neg"):
            return max(parts)
        if node.operator == "mul" or (node.operator == "div" and not parts[1]):
            return sum(parts)
        return 2 * any(parts)

    return all(fold(side, degree) < 2 for each in plan.law.equations for side in (each.left, each.right))
