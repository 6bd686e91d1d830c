"""What the form of a law's equations tells the solver."""

from physjax.laws import Apply, Expression, Law, Symbol, fold

# These turn sharply, if at all, where their argument passes through zero.
_SHARP_AT_ZERO = ("abs", "sign", "pow", "tanh", "cosh", "atan", "exp")


def landmarks(law: Law) -> list[Expression]:
    """Functions of the variable whose zeros mark a jump, kink or pulse that a long step could miss."""
    found: dict[Expression, None] = {}
    for node, parts in _operations(law):
        if set().union(*parts) != {law.variable}:
            continue
        if node.operator in ("min", "max"):
            found[Apply("sub", node.arguments)] = None
        elif node.operator in _SHARP_AT_ZERO and parts[0]:
            found[node.arguments[0]] = None
    return list(found)


def has_jumps(law: Law) -> bool:
    return any(node.operator == "sign" and parts[0] for node, parts in _operations(law))


def can_stick(law: Law) -> bool:
    """Whether the field jumps with the state, as dry friction does."""
    return any(node.operator == "sign" and parts[0] - {law.variable} for node, parts in _operations(law))


def is_linear(law: Law) -> bool:
    """In the unknowns and their derivatives."""
    for node, parts in _operations(law):
        held = [bool(part - {law.variable}) for part in parts]
        allowed = {"add": True, "sub": True, "neg": True, "mul": not all(held), "div": not held[-1]}
        if any(held) and not allowed.get(node.operator):
            return False
    return True


def _operations(law: Law) -> list[tuple[Apply, list[set[str]]]]:
    """Each operation in the equations, with the names, parameters aside, that each argument reads."""
    operations = []
    varying = {law.variable, *law.unknowns}

    def visit(node: Expression, parts: list[set[str]]) -> set[str]:
        if isinstance(node, Apply):
            operations.append((node, parts))
        return {node.name} & varying if isinstance(node, Symbol) else set().union(*parts)

    for equation in law.equations:
        fold(Apply("sub", (equation.left, equation.right)), visit)
    return operations
