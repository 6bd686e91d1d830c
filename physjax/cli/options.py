"""Options that several commands share."""

import argparse
from collections.abc import Callable, Iterable

from physjax.errors import InputError, suggestion
from physjax.laws import Law


def add_settings(parser: argparse.ArgumentParser | argparse._MutuallyExclusiveGroup) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter's value, with a unit if you like (R=4.7kohm); repeat for each",
    )


def read_settings(law: Law, settings: Iterable[str] | None) -> dict[str, float]:
    """The values of `--set`, each in its parameter's declared unit."""
    from physjax.units import parse_value

    units = {parameter.name: parameter.unit for parameter in law.parameters}
    values: dict[str, float] = {}
    for setting in settings or ():
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or "=" in text:
            raise InputError(f"--set {setting}: expected NAME=VALUE. Give each parameter its own --set.")
        if name not in units:
            raise InputError(
                f"--set {setting}: {law.name} has no parameter {name!r}. {suggestion(name, units)}"
            )
        if name in values:
            raise InputError(f"--set {setting}: {name} is set twice. Keep one.")
        try:
            values[name] = parse_value(text, units[name])
        except InputError as error:
            raise InputError(f"--set {setting}: {error}") from None
    return values


def whole_number(least: int) -> Callable[[str], int]:
    """An argparse type."""

    def read(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"expected a whole number of at least {least}, not {text!r}")
        return int(text)

    return read


positive_int = whole_number(1)
non_negative_int = whole_number(0)
