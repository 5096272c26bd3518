"""Which of a file's definitions an exercise may run, as far as the names in it say."""

import ast

from grader.course.definitions import Definition, Kind, definitions


def reached(module: ast.Module) -> dict[str, set[str]]:
    """For each definition, itself and those that it mentions, directly or through others."""
    defined = definitions(module)
    direct = {name: _mentioned(name, defined, module) for name in defined}
    found = {}
    for name in defined:
        seen, waiting = set[str](), [name]
        while waiting:
            if (other := waiting.pop()) not in seen:
                seen.add(other)
                waiting += direct[other]
        found[name] = seen
    return found


def _mentioned(name: str, defined: dict[str, Definition], module: ast.Module) -> set[str]:
    definition = defined[name]
    statements = [definition.node]
    if definition.kind is Kind.VARIABLE:  # Any statement that runs may have a hand in its value.
        statements = [s for s in module.body if not isinstance(s, ast.FunctionDef | ast.ClassDef)]
    nodes = [node for statement in statements for node in ast.walk(statement)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if definition.kind is Kind.METHOD:
        names.add(name.partition(".")[0])
    return {other for other in defined if other.partition(".")[0] in names}
