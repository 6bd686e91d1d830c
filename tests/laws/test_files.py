"""Law files: what a sound one gives, and what a faulty one is told."""

import subprocess
import sys

import numpy as np
import pytest

from physjax import InputError
from physjax.laws import BUILT_IN, OPERATORS, Symbol, check_parameters, evaluate, load_law, parse_law, terms

SOUND = """\
name = "oscillator"
equations = ["m*x'' + k*x = 0"]
span = "4*pi/omega"
outputs = ["x"]

[parameters]
k = { range = [5, 50], unit = "N/m" }
m = { range = [1, 2], scale = "log" }

[definitions]
omega = "sqrt(k/m)"

[initial]
x = 1
"x'" = 0

[units]
t = "s"
x = "µm"
"""
LAUGHS = "\n".join(['d0 = "k"', *(f'd{i + 1} = "d{i}*d{i}"' for i in range(60))])
CHAIN = "\n".join(['d0 = "k"', *(f'd{i + 1} = "-d{i}"' for i in range(400))])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("k*x =", "K*x =", r"equations\[1\], column 9: unknown name 'K'. Did you mean 'k'"),
        ("/omega", "/omgea", "span, column 6: .*Did you mean 'omega'"),
        ("outputs", "output", "unknown key 'output'. Did you mean 'outputs'"),
        ("unit =", "units =", "parameters.k.units: .*Did you mean 'unit'"),
        ('t = "s"', 'T = "s"', "units.T: .*Did you mean 't'"),
        ('"log"', '"Log"', "parameters.m.scale: .*Did you mean 'log'"),
        ("sqrt(", "ln(", "definitions.omega, column 1: unknown function 'ln'. Did you mean 'log'"),
        ('outputs = ["x"]', 'signature = ["harmonik"]', "Did you mean 'harmonic'"),
        ('span = "4*pi/omega"', "", "span: this key is missing"),
        ('"x\'" = 0', "", "a condition is missing, for x'"),
        ("[units]", "[final]\nx = 0\n[units]", "surplus condition.* need 2 .* have 3"),
        ('"x\'" = 0', "\"x''\" = 0", "initial.x'': a surplus condition"),
        ("x = 1", "X = 1", "initial.X: .*Did you mean 'x'"),
        ("x = 1", 'x = "x\'"', "initial.x: it depends on x'"),
        ("x = 1", 'x = "sqrt(-k)"', "initial.x: it has no finite value"),
        ("x = 1", "x = true", "initial.x: expected a finite number"),
        ('"x\'" = 0', "x' = 0", "not valid TOML.*line 15.*quotes"),
        ('"sqrt(k/m)"', '"a"\na = "2*omega"', "cycle, (omega -> a -> omega|a -> omega -> a)"),
        ("[5, 50]", "[50, 5]", r"parameters.k.range: the range is reversed. Write \[5, 50\]"),
        ("[5, 50]", "[5, inf]", "parameters.k.range: expected two finite numbers"),
        ("[1, 2]", "[0, 2]", "log scale needs a range above zero"),
        ('"4*pi/omega"', "0", "span: it is not positive"),
        ("4*pi", "-4*pi", "span: it is not positive anywhere"),
        ("k*x =", "__import__('os').system('true') =", "column 9: .*not code"),
        ("k*x =", "x.real =", "column 10: .*not code"),
        ("k*x =", "(x if k else 0) =", "column 12: .*not code"),
        ("k*x =", "2x =", r"column 10: no operator before 'x'. Write \*"),
        ("k*x =", "k*x² =", r"Write a power with \^"),
        ("k*x =", "0,5*x =", "decimals with a point"),
        ("k*x =", "k*(x =", "outside all brackets"),
        ("k*x =", "(k*x)' =", "prime goes straight after"),
        ("k*x =", "k'*x =", "k is a parameter, and only an unknown takes a prime"),
        ("k*x =", "k*x(t) =", "x is not a function"),
        (' = 0"]', '"]', "needs '='"),
        ("k*x =", "k*y' =", r"1 given for 2 unknown\(s\) \(x, y\)"),
        ("m*x''", "m*x''^2", "x'' is inside a power"),
        ("m*x''", "sin(x'')", r"x'' is inside sin"),
        ("m*x''", "1/x''", "x'' is inside a divisor"),
        ('["x"]', "[\"x'''\"]", "the equations do not give x'''"),
        ('["x"]', '["x", "x"]', "already a column"),
        ("omega =", "k =", "k is already a parameter"),
        ("k*x =", "(" * 60 + "x" + ")" * 60 + " =", "nesting is deeper than the limit of 50"),
        ("k*x =", "-" * 5000 + "x =", "limit of 50"),
        ("k*x =", "x+" * 4000 + "x =", "limit of 200"),
        ("k*x =", "x*9^9^9^9 =", "power .* past the limit of 1000"),
        ("k*x =", "x*10^400 =", "past the limit"),
        ("k*x =", "x/0 =", "divides by zero"),
        ("[definitions]", f"[definitions]\n{LAUGHS}", "limit of 20,000"),
        ("[definitions]", f"[definitions]\n{CHAIN}", "limit of 200"),
        ("[5, 50]", "[" * 20_000 + "]" * 20_000, "nesting"),
        ("x = 1", "x" + ".x" * 50_000 + " = 1", "nesting"),
        ("x = 1", "x = 1 # " + "x" * 200_000, "limit of 200,000 bytes"),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_is_named_with_its_place(tmp_path, old, new, message):
    assert old in SOUND
    path = tmp_path / "faulty.toml"
    path.write_text(SOUND.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=f"faulty.toml: .*{message}"):
        load_law(path)


def test_a_prime_in_an_unused_definition_makes_no_unknown():
    with pytest.raises(InputError, match="y has no prime in any equation"):
        parse_law(SOUND.replace("k*x =", "k*y =").replace("[definitions]", '[definitions]\nv = "y\'"'))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(tmp_path, encoding):
    path = tmp_path / "law.toml"
    path.write_text(SOUND, encoding=encoding, newline="\r\n")
    assert load_law(path).source == SOUND


def test_a_legacy_encoding_is_refused_only_where_it_matters(tmp_path):
    path = tmp_path / "law.toml"
    path.write_text("# at 20 °C\n" + SOUND.replace("µ", ""), encoding="cp1252")
    assert load_law(path).units["x"] == "m"
    path.write_text(SOUND, encoding="cp1252")
    with pytest.raises(InputError, match=r"units\.x: .*UTF-8"):
        load_law(path)


def test_an_unknown_law_gets_a_suggestion(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'damped'"):
        load_law("dampd")
    with pytest.raises(InputError, match="cannot read"):
        load_law(tmp_path)


def test_names_are_the_users_own():
    law = parse_law("""
        name = "names"
        equations = ["I' = S′*E − gamma*I", "S' = -lambda*e*N*θ*min"]
        span = 1
        definitions = { E = 2, gamma = 3, lambda = 5, e = 7, N = 11, "θ" = 13, min = "min(1, 2)" }
        initial = { S = "2 + t", I = 0 }
    """)
    assert law.outputs == ("I", "S")
    assert evaluate(law.equations[1].right, {}) == -5 * 7 * 11 * 13
    assert evaluate(law.initial[Symbol("S")], {}) == 2


def test_terms_carry_their_signs():
    law = parse_law(SOUND.replace("m*x'' + k*x = 0", "x'' - (x - 0) = -(k + m*(1 + 1))"))
    values = {"x''": 2.0, "x": 3.0, "k": 5.0, "m": 7.0}
    assert [sign * evaluate(term, values) for sign, term in terms(law.equations[0])] == [2, -3, 5, 14]


def test_units_of_derivatives_follow_from_the_variable():
    law = parse_law(SOUND)
    assert [law.unit_of(key) for key in ("x", "x'", "x''", "k", "m")] == ["µm", "µm/s", "µm/s^2", "N/m", None]


def test_built_in_signatures_and_quantities_are_the_papers():
    laws = {name: load_law(name) for name in BUILT_IN}
    assert [OPERATORS.index(name) for name in laws["projectile"].signature] == [0, 9, 10, 16, 17]
    tokens = [{parameter.quantity for parameter in law.parameters} for law in laws.values()]
    ambiguity = [max(len(own & other) for other in tokens if other is not own) / len(own) for own in tokens]
    assert ambiguity == pytest.approx([1, 1, 0.5, 1, 1, 2 / 3, 0.75, 2 / 3, 2 / 3, 0.5])


def test_parameters_broadcast_and_an_unused_one_is_optional():
    checked = check_parameters(load_law("beam"), {"P": [1, 2], "L": 3, "E": 4, "I": np.float32(5)})
    assert {name: value.tolist() for name, value in checked.items()} == {
        "L": [3, 3],
        "P": [1, 2],
        "E": [4, 4],
        "I": [5, 5],
    }


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"m": 1}, r"missing parameter b \(0.1 to 2 kg/s\)"),
        ({"m": 1, "B": 1}, "no parameter 'B'. Did you mean 'b'"),
        ({"m": 1, "b": [1, np.nan]}, "b is nan at index 1"),
        ({"m": [1, 2, 3], "b": [1, 2]}, "m has 3, b has 2"),
        ({"m": 1j, "b": 1}, "m: expected a number"),
        ({"m": [[1]], "b": 1}, "not shape"),
    ],
)
def test_bad_parameters_are_named(given, message):
    with pytest.raises(InputError, match=message):
        check_parameters(load_law("drag"), given)


def test_listing_laws_loads_no_array_library():
    code = (
        "import sys, physjax.cli; physjax.cli.main(['laws']); assert not {'numpy', 'jax'} & set(sys.modules)"
    )
    listing = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert [line.split()[0] for line in listing.splitlines()[1:]] == list(BUILT_IN)
