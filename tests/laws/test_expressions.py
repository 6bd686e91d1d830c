"""Expressions against Python's own grammar and SciPy, and the parser under fuzzing."""

import contextlib
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from physjax import InputError
from physjax.laws import BUILT_IN, evaluate, load_law, parse_law
from physjax.laws.expression import FUNCTIONS
from physjax.laws.scope import Scope
from physjax.simulation.field import rates

fuzz = settings(derandomize=True, max_examples=400, deadline=None, database=None)
SOURCES = [load_law(name).source for name in BUILT_IN]
PIECES = [
    *"+-*/^()=,.'\"[]{}#\n \\²é\0",
    "**",
    "x",
    "x'",
    "y''",
    "t",
    "pi",
    "sin(",
    "min(",
    "1e999",
    "0",
    "-1",
    "nan",
]
TRUTH = {"cot": lambda x: 1 / np.tan(x), "ellipk": special.ellipk}


def tree(text):
    return Scope("t", ["a", "b"], {}, []).expression(text, "test")


def namespace(name):
    if name == "torch":
        pytest.importorskip("torch")
    return pytest.importorskip("array_api_compat.torch" if name == "torch" else name)


@pytest.fixture(autouse=True)
def jax_on_every_core():
    from physjax.runtime import start_jax

    start_jax()


@pytest.mark.parametrize("library", ["numpy", "jax.numpy", "torch"])
def test_every_function_in_every_library(library):
    xp, points = namespace(library), np.array([0.1, 0.5, 0.9], np.float32)
    cases = {
        f"{name}(a)": TRUTH.get(name) or getattr(np, name) for name in FUNCTIONS if name not in ("min", "max")
    }
    cases |= {
        "min(0.6, a, 2*a)": lambda a: np.minimum(a, 0.6),
        "max(a, sin(0.2))": lambda a: np.maximum(a, np.sin(0.2)),
        "2^a + (-a)^3": lambda a: 2**a - a**3,
    }
    for text, truth in cases.items():
        assert np.asarray(evaluate(tree(text), {"a": xp.asarray(points)}, xp)) == pytest.approx(
            truth(points), 1e-5
        )
        assert evaluate(tree(text), {"a": 0.5}) == pytest.approx(truth(0.5), 1e-12)


def test_ellipk_over_its_whole_domain():
    m = np.array([-1e300, -1e6, 0, 0.999999, 1 - 1e-16, 1, 2])
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(evaluate(tree("ellipk(a)"), {"a": m}, np), special.ellipk(m), 1e-13)


def test_gradients_of_whole_powers_are_finite_at_zero():
    import jax

    polynomial = tree("a^0 + 3*a^1 + a^2 + a^(1 + 2)")
    assert jax.grad(lambda a: evaluate(polynomial, {"a": a}, jax.numpy))(0.0) == 3


arithmetic = st.recursive(
    st.sampled_from(["a", "b", "2.", ".5", "3e-1"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["+", " - ", "*", "/", "^", "**"]), inner).map("".join),
        inner.map("({})".format),
        inner.map("-{}".format),
    ),
    max_leaves=8,
)


@fuzz
@given(arithmetic)
def test_precedence_is_pythons(text):
    values = {"a": 1.25, "b": 0.75}
    with contextlib.suppress(ArithmeticError):
        truth = eval(text.replace("^", "**"), {}, values)
        if isinstance(truth, float) and math.isfinite(truth):
            assert evaluate(tree(text), values) == pytest.approx(truth, 1e-12)


def assert_refused_or_usable(text):
    try:
        law = parse_law(text, "fuzzed")
    except InputError as error:
        assert str(error).startswith("fuzzed: ")
        return
    with np.errstate(all="ignore"):
        slopes = rates(law, np.ones(2), np.ones((len(law.states), 2)), np.ones((len(law.parameters), 2)), np)
    assert np.shape(slopes) == (len(law.states), 2)


@fuzz
@given(
    st.sampled_from(SOURCES),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.sampled_from(PIECES)), max_size=3),
)
def test_damaged_files(source, edits):
    for place, length, piece in edits:
        start = int(place * len(source))
        source = source[:start] + piece + source[start + length :]
    assert_refused_or_usable(source)


@fuzz
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=20))
def test_arbitrary_equations(text):
    equation = json.dumps(f"x' = {text}", ensure_ascii=False)
    assert_refused_or_usable(f'name = "a"\nspan = 1\nequations = [{equation}]\ninitial.x = 1')


@fuzz
@given(st.sampled_from(SOURCES), st.data())
def test_values_of_the_wrong_type(source, data):
    lines = source.splitlines()
    row = data.draw(st.sampled_from([row for row, line in enumerate(lines) if " = " in line]))
    values = [
        "[]",
        "{}",
        '""',
        "true",
        "2020-01-01",
        "nan",
        "[[1]]",
        '[""]',
        "9" * 400,
        "{ range = 1, scale = [] }",
    ]
    lines[row] = f"{lines[row].split(' = ')[0]} = {data.draw(st.sampled_from(values))}"
    assert_refused_or_usable("\n".join(lines))
