"""What Python's and NumPy's error messages mean in a kata."""

import re
from collections.abc import Sequence

from grader.runtime.calls import Accident

MEANINGS = {
    r"only (?:length-1|size-1|0-dimensional) arrays can be converted": (
        "A whole array reached something that takes one number, such as `math.exp` or `float`. "
        "NumPy's functions work on every entry at once."
    ),
    r"truth value of an array": (
        "A whole array was used as one True or False, as by a plain `if`, `and`, `max` or `min`. "
        "NumPy has versions that choose entry by entry, such as `np.where` and `(a) & (b)`."
    ),
    r"matmul: Input operand|shapes .* not aligned": (
        "The shapes in a matrix product do not fit. Write down each shape: is a transpose "
        "missing, the order reversed (here or in a call's arguments), or `@` used for `*`?"
    ),
    r"could not be broadcast together|non-broadcastable output": (
        "An entry-by-entry operation met arrays of different shapes. Write down each shape: is "
        "`*` used where `@` is meant, or has a sum or mean lost or taken the wrong axis?"
    ),
    r"inhomogeneous shape": "Things of different lengths are being made into one array.",
    r"could not broadcast input array|setting an array element with a sequence": (
        "A value was stored in a slot of another shape. Check the shape of the array that you "
        "fill, and of what you put into it."
    ),
    r"must have (?:the )?same number of dimensions|except for the concatenation axis": (
        "The arrays being joined have shapes that do not fit. Check the axis, and that both "
        "have the same number of dimensions."
    ),
    r"OverflowError: math range": (
        "`math.exp` raises above about 709. Rearrange so that the exponent is never large, or "
        "use NumPy, which gives inf there and carries on."
    ),
    r"bitwise_xor|unsupported operand type\(s\) for \^": "`^` is not a power in Python: use `**`.",
    r"ufunc 'bitwise_": "`&` or `|` met floats. Put each comparison beside it in brackets.",
    r"Cannot cast ufunc .*complex|not 'complex'|ufunc '\w+' not supported for the input types": (
        "A value reached an array or function that cannot take its type, such as a complex "
        "number where only real ones fit."
    ),
    r"Cannot cast ufunc .*float.*int": (
        "An in-place operation tried to store fractions in an integer array. Make a new array."
    ),
    r"operand type.*'list'|multiply sequence by non-int": "A list is used as if it were an array.",
    r"'([\w.]+)' object is not (?:iterable|subscriptable)": "One \\1 is used as a sequence.",
    r"NameError: name '(np|numpy|math|scipy|sp)'": "`\\1` is used but never imported.",
    r"NameError.*while setting up `(\w+)`": (
        "It reads the global `\\1`, and the line that sets that fails. Can it be worked out from "
        "the arguments instead?"
    ),
    r"NameError: name '(\w+)'": "`\\1` is not defined. Is it misspelt, or from a notebook cell?",
    r"UnboundLocalError: .*variable '(\w+)'": "`\\1` is read before the function has set it.",
    r"'(?:int|float|numpy\.\w+|tuple|list)' object is not callable": (
        "A value is being called like a function. Is a `*` missing before a bracket, `()` used "
        "for `[]`, or has a variable taken a function's name?"
    ),
    r"'(?:builtin_function_or_method|function|method)'": (
        "A function is used as if it were its result. Are the brackets of a call missing?"
    ),
    r"'NoneType'": "A value is None. Does a function that you call lack a `return`?",
    r"(not enough|too many) values to unpack": "There are \\1 values for the names left of `=`.",
    r"tuple index out of range": "An index runs past the end of a tuple. Has a shape fewer axes?",
    r"array split does not result": "`np.split` makes only equal pieces, and these must differ.",
    r"LinAlgError: (?:Last 2 dimensions|1-dimensional)": (
        "A matrix that is not square is being inverted or solved. Which product is square?"
    ),
    r"invalid index to scalar": (
        "One number is indexed as if it were an array. Has a sum or an index removed an axis?"
    ),
    r"AxisError": "An `axis` was named that the array does not have. Axes count from 0.",
    r"IndexError: .*(?:out of bounds|out of range)": (
        "An index runs past the end. Are rows and columns mixed up, a range one too long, or a "
        "value used as a position?"
    ),
    r"IndexError: too many indices": "An array is indexed with more axes than it has.",
    r"as indices must|only integers, slices|indices must be integers.* not .*float": (
        "A float is used as an index, or something else that is no integer."
    ),
    r"'numpy.ndarray' object has no attribute 'append'": "An array cannot `append`: a list can.",
    r"^ZeroDivisionError": "It divides by zero. Which divisor is 0 in the call shown?",
    r"(?:takes|missing) .*positional argument": (
        "A function is called with another number of arguments than it takes. Compare its "
        "signature with the stub's."
    ),
    r"module '(\w+)' has no attribute '(\w+)'": "`\\1` has nothing called `\\2` in this version.",
    r"zip\(\) argument \d is (?:shorter|longer)": "The sequences being paired differ in length.",
    r"^RecursionError": "The function calls itself too deeply. A loop has no such limit.",
    r"^MemoryError": "It ran out of memory. Is an array far larger than meant, or growing forever?",
    r"^EOFError": "It calls `input()`, but nobody is there to type. Use the arguments.",
    r"^SystemExit": "It calls `exit()`, which ends the program. Use `return`.",
    r"^NotImplementedError": "It still raises NotImplementedError in place of an answer.",
}


def diagnose_accident(accident: Accident, unused: Sequence[str]) -> str | None:
    if accident.kind == "not_allowed":
        return "It uses a library that this course does not allow, or a file not handed in."
    if accident.kind == "syntax":
        return f"Python cannot read the marked line: {accident.text.partition(': ')[2]}"
    if accident.kind != "raised":
        return None
    if unused and re.search(r"^NameError|while setting up", accident.text):
        return never_used(unused)
    for pattern, meaning in MEANINGS.items():
        if match := re.search(pattern, accident.text[:600]):
            return match.expand(meaning)
    return None


def diagnose_change(parameter: str) -> str:
    return (
        f"The function changes the caller's `{parameter}`. Operations such as `-=` and storing "
        "into an entry work in place, also through a second name: work on a copy."
    )


def never_used(unused: Sequence[str]) -> str:
    names = " or ".join(f"`{name}`" for name in unused)
    return (
        f"The function never reads its argument {names}. Is a term left out, or has a fixed "
        "number or a global variable taken its place?"
    )
