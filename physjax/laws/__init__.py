"""Law files and their expression trees. Importing this loads none of numpy, jax and torch."""

from physjax.laws.evaluation import evaluate
from physjax.laws.expression import Apply, Expression, Number, Symbol, fold, symbols
from physjax.laws.files import BUILT_IN, load_law
from physjax.laws.law import OPERATORS, Equation, Law, Parameter, terms
from physjax.laws.parameters import check_parameters
from physjax.laws.parsing import parse_law

__all__ = [
    "BUILT_IN",
    "OPERATORS",
    "Apply",
    "Equation",
    "Expression",
    "Law",
    "Number",
    "Parameter",
    "Symbol",
    "check_parameters",
    "evaluate",
    "fold",
    "load_law",
    "parse_law",
    "symbols",
    "terms",
]
