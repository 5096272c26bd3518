"""Calls as Python that can be pasted at a prompt which has `np`, `pd` and the student's names."""

import ast
import copy
import math
import operator
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checks.calls import Action, Call
from grader.course.model import Kata
from grader.runtime import helpers
from grader.runtime.arguments import Formula

MOST_ENTRIES = 48
LONGEST = 1500
FORMS: dict[Callable[..., Any], str] = {
    operator.getitem: "{}[{}]",
    operator.setitem: "{}[{}] = {}",
    operator.neg: "(-{})",
    operator.add: "({} + {})",
    operator.sub: "({} - {})",
    operator.mul: "({} * {})",
    operator.truediv: "({} / {})",
    operator.matmul: "({} @ {})",
    operator.floordiv: "({} // {})",
    operator.mod: "({} % {})",
    operator.and_: "({} & {})",
    operator.or_: "({} | {})",
    operator.invert: "(~{})",
    operator.pow: "({} ** {})",
    operator.lt: "({} < {})",
    operator.le: "({} <= {})",
    operator.gt: "({} > {})",
    operator.ge: "({} >= {})",
    operator.eq: "({} == {})",
    copy.deepcopy: "{}",
    helpers.itself: "{}",
    helpers.first: "list(itertools.islice({}, {}))",
    helpers.seed: "random.seed({0}); np.random.seed({0})",
    helpers.type_among: "type({})",
}


def as_python(calls: list[Call], kata: Kata | None = None) -> str:
    """Calls in order, as one line: `model = Model(rate=0.1); model.fit(X=...); model.w`."""
    variables = _variables(calls)
    operands = {operand for call in calls for operand in call.operands}
    texts: dict[Call, str] = {}
    statements = []
    for call in calls:
        texts[call] = _expression(call, texts, kata)
        if call in variables:
            name = _unused_name(call, [*texts.values(), *(kata.exercises if kata else ())])
            statements.append(f"{name} = {texts[call]}")
            texts[call] = name
        elif call not in operands:
            statements.append(texts[call])
    return "; ".join(statements)


def parameters_of(call: Call, kata: Kata) -> list[str]:
    """The names of a call's positional arguments, if it is a call of one of the exercises."""
    specs = [spec for spec in kata.exercises.values() if call.is_of(spec.name)]
    if len(specs) != 1 or not call.target:
        return []
    owner = call.target.target
    is_unbound = owner is not None and owner.name == specs[0].global_name
    return [] if is_unbound else specs[0].parameters


def _variables(calls: list[Call]) -> set[Call]:
    """The calls whose result needs a name: it is used twice, or only after another statement."""
    uses = Counter(operand for call in calls for operand in call.operands)
    user = {operand: call for call in calls for operand in call.operands}
    made = [call for call in calls if call.action in (Action.CALL, Action.APPLY)]
    statements = [call for call in made if uses[call] != 1]

    def is_used_later(call: Call) -> bool:
        return any(call.order < other.order < user[call].order for other in statements)

    return {call for call in made if uses[call] > 1 or (uses[call] and is_used_later(call))}


def _unused_name(call: Call, taken: list[str]) -> str:
    called = call.target.name if call.target else ""
    stem = called.lower() if called[:1].isupper() else "result" if called else "data"
    names = (f"{stem}{number if number > 1 else ''}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _expression(call: Call, texts: dict[Call, str], kata: Kata | None) -> str:
    if call.action is Action.GLOBAL:
        return call.name
    target = texts[call.target] if call.target else ""
    if call.action is Action.ATTRIBUTE:
        return f"{target}.{call.name}"
    args = [literal(value, texts) for value in call.args]
    if call.function in FORMS:
        return FORMS[call.function].format(*args)
    if call.function is setattr:
        return f"{args[0]}.{call.args[1]} = {args[2]}"
    if len(args) <= len(parameters := parameters_of(call, kata) if kata else []):
        args = [f"{name}={text}" for name, text in zip(parameters, args, strict=False)]
    args += [f"{name}={literal(value, texts)}" for name, value in call.kwargs.items()]
    return f"{target or _function_name(call.function)}({', '.join(args)})"


def _function_name(function: Any) -> str:
    module = str(getattr(function, "__module__", "builtins")).lstrip("_").partition(".")[0]
    prefix = {"builtins": "", "numpy": "np.", "pandas": "pd."}.get(module, f"{module}.")
    return f"{prefix}{getattr(function, '__name__', 'function')}"


def literal(value: Any, texts: dict[Call, str]) -> str:
    """Python for a value, to the last digit. A large one is only described, between < and >."""
    match value:
        case Call():
            return texts[value]
        case np.ndarray():
            return _array(value, texts)
        case np.number() | np.bool_() | np.str_():
            return literal(value.item(), texts)
        case float() if not math.isfinite(value):
            return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
        case list() | tuple() | dict() if type(value) in (list, tuple, dict):
            return _collection(value, texts)
        case Formula():
            return _formula(value)
        case np.random.Generator():
            return _generator(value)
    if type(value).__module__.partition(".")[0] == "pandas":
        return _table(value) if hasattr(value, "to_dict") else _of_pandas(value)
    text = repr(value)
    return text if len(text) <= LONGEST else f"<{text[:200]} ...>"


def _collection(value: Any, texts: dict[Call, str]) -> str:
    if len(value) > 4 * MOST_ENTRIES:
        return f"<{type(value).__name__} of {len(value)} items>"
    if isinstance(value, dict):
        pairs = (f"{literal(key, texts)}: {literal(item, texts)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    inside = ", ".join(literal(item, texts) for item in value)
    if isinstance(value, list):
        return f"[{inside}]"
    return f"({inside},)" if len(value) == 1 else f"({inside})"


def _array(array: np.ndarray, texts: dict[Call, str]) -> str:
    if array.size > MOST_ENTRIES:
        start = ", ".join(literal(entry, texts) for entry in array.flat[:3].tolist())
        return f"<array of shape {array.shape}: {start}, ...>"
    if not array.size:
        return f"np.zeros({array.shape}, dtype={array.dtype.name!r})"
    is_usual = array.dtype in (float, int, bool, complex) or array.dtype.kind == "U"
    dtype = "" if is_usual else f", dtype={array.dtype.name!r}"
    return f"np.array({literal(array.tolist(), texts)}{dtype})"


def _of_pandas(value: Any) -> str:
    """A date, a duration, a missing entry or the like."""
    text = repr(value).replace(" 00:00:00'", "'") if hasattr(value, "date") else repr(value)
    return f"pd.{text.strip('<>')}"


def _table(table: Any) -> str:
    kind = type(table).__name__
    if table.size > MOST_ENTRIES:
        return f"<{kind} of shape {table.shape}>"
    entries = table.tolist() if table.ndim == 1 else table.to_dict("list")
    labels = table.index.tolist()
    index = "" if labels == list(range(len(labels))) else f", index={literal(labels, {})}"
    return f"pd.{kind}({literal(entries, {})}{index})"


def _formula(formula: Formula) -> str:
    """Its constants become the defaults of extra parameters."""
    function = ast.parse(formula.source.strip(), mode="eval").body
    if not isinstance(function, ast.Lambda):
        return formula.source
    constants = [f"{name}={literal(value, {})}" for name, value in formula.constants.items()]
    parameters = ", ".join(filter(None, [ast.unparse(function.args), *constants]))
    return f"(lambda {parameters}: {ast.unparse(function.body)})"


def _generator(generator: np.random.Generator) -> str:
    seed = getattr(generator.bit_generator.seed_seq, "entropy", None)
    is_fresh = np.random.default_rng(seed).bit_generator.state == generator.bit_generator.state
    return f"np.random.default_rng({seed})" if is_fresh else "<a NumPy Generator>"
