"""What Python's and NumPy's error messages mean in a kata.

The first pattern that is found in a message counts. In its sentence, `\\1` is what it captured.
"""

UNDEFINED = r"NameError: name '(\w+)'"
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
        "The shapes in a matrix product do not fit. The left side's last length must be the right "
        "side's first. Write down each shape, and find the line that made the wrong one."
    ),
    r"could not be broadcast together|non-broadcastable output": (
        "An entry-by-entry operation met arrays of different shapes. Write down each shape, and "
        "find the line that made the wrong one."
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
    r"'(?:builtin_function_or_method|function|method)' object is not subscriptable": (
        "A function is followed by `[]`. A call takes round brackets."
    ),
    r"'type' object is not (?:iterable|subscriptable)": (
        "The name of a type, such as `list`, is used as if it were a variable."
    ),
    r"'(?!NoneType)([\w.]+)' object is not iterable": (
        "One \\1 is used as a sequence: it is looped over, unpacked, or added to a list with `+=`."
    ),
    r"'(?!NoneType)([\w.]+)' object is not subscriptable": (
        "One \\1 is used as a sequence: it is indexed with `[]`."
    ),
    r"NameError: name '(np|numpy|math|scipy|sp|pd|pandas|random|heapq|itertools)'": (
        "`\\1` is used but never imported."
    ),
    r"NameError: name 'e'": (
        "`e` is not defined. If it stands for the number e, write e^(−x) as `np.exp(-x)`."
    ),
    r"NameError: name '(true|false|none|null)'": (
        "`\\1` is not defined. Python writes True, False and None with a capital letter."
    ),
    UNDEFINED: "`\\1` is not defined. Is it misspelt, or from a notebook cell?",
    r"UnboundLocalError: .*variable '(\w+)'": "`\\1` is read before the function has set it.",
    r"'(?:int|float|numpy\.\w+|tuple|list)' object is not callable": (
        "A value is being called like a function. Is a `*` missing before a bracket, `()` used "
        "for `[]`, or has a variable taken a function's name?"
    ),
    r"'(?:builtin_function_or_method|function|method)'": (
        "A function is used as if it were its result. Are the brackets of a call missing?"
    ),
    r"'NoneType'|NoneType and|object of type NoneType": (
        "A value is None. Is a placeholder still there, does a function that you call lack a "
        "`return`, or is it the result of a method such as `sort` or `append`?"
    ),
    r"'(tuple|str)' object (?:does not support item|doesn't support item)": (
        "A \\1 cannot be changed. Build a new one, or work on a list."
    ),
    r"can only concatenate (list|tuple|str) \(not \"(\w+)\"\)": (
        "`+` joins a \\1 only to another \\1, and here it meets a value of type \\2."
    ),
    r"(?:instances of|for [-+*/]=?:) '(?:str' and '(?:int|float)|(?:int|float)' and 'str)'": (
        "Text meets a number. What `input`, `split` or a file gives is text, until `int` or "
        "`float` makes a number of it."
    ),
    r"'[<>]=?' not supported between instances of '(\w+)' and '(\w+)'": (
        "A value of type \\1 is compared with one of type \\2. Is one of them a whole sequence "
        "where an item is meant, or the reverse?"
    ),
    r"'(list|tuple|str)' object cannot be interpreted as an integer": (
        "A \\1 is given where a whole number is due, as to `range`. Is `len` missing?"
    ),
    r"'(?:numpy\.)?float(?:64)?' object cannot be interpreted as an integer": (
        "A float is given where a whole number is due. `/` always gives a float: `//` does not."
    ),
    r"indices must be integers.* not .*(tuple|list|str)": (
        "A \\1 is used as an index. Is an item used where its position is meant?"
    ),
    r"arg is an empty sequence|iterable argument is empty|from empty list|zero-size array": (
        "It takes an item, such as the largest, from a sequence that is empty at that point."
    ),
    r"list.remove\(x\)|is not in list|not in tuple": "It looks for an item that is not there.",
    r"changed size during iteration": "A dict or set is changed while a loop runs through it.",
    r"unhashable type: '([\w.]+)'": "A \\1 cannot be a dict's key or a set's item. A tuple can.",
    r"(not enough|too many) values to unpack": "There are \\1 values for the names left of `=`.",
    r"tuple index out of range": (
        "An index runs past the end of a tuple. In the call shown, how long is that tuple, or "
        "that shape, and what is the index?"
    ),
    r"(?:list|string|pop|assignment) index out of range": (
        "An index runs past the end of a sequence. In the call shown, how long is the sequence "
        "at that point, and what is the index?"
    ),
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
    r"module '(\w+)' has no attribute 'ln'": "`\\1` calls the natural logarithm `log`, not `ln`.",
    r"module '(\w+)' has no attribute '(\w+)'.*\s.*deprecated alias": (
        "`\\1` has nothing called `\\2` in this version."
    ),
    r"`([\w.]+)` was removed in": "`\\1` has been removed from this version of the library.",
    r"module '([\w.]+)' has no attribute '(\w+)'": (
        "`\\1` has nothing called `\\2`. Look up its name in the library's reference."
    ),
    r"'(list|tuple|str|dict|set|int|float)' object has no attribute '(\w+)'": (
        "A value of type \\1 has nothing called `\\2`. Is that misspelt, or meant for another type?"
    ),
    r"'([\w.]+)' object has no attribute '(\w+)'": (
        "The \\1 has nothing called `\\2` at that point. Is it misspelt, or not set yet?"
    ),
    r"zip\(\) argument \d is (?:shorter|longer)": "The sequences being paired differ in length.",
    r"^KeyError: '": (
        "It looks up a key or a column that is not there. Check its spelling and its capitals, "
        "and that it is set before it is read."
    ),
    r"^RecursionError": "The function calls itself too deeply. A loop has no such limit.",
    r"^MemoryError": "It ran out of memory. Is an array far larger than meant, or growing forever?",
    r"^EOFError": (
        "It calls `input()` when nobody is there to type. Does it ask once too often, or for what "
        "it is given as an argument?"
    ),
    r"^SystemExit": "It calls `exit()`, which ends the program. Use `return`.",
    r"^NotImplementedError": "It still raises NotImplementedError in place of an answer.",
}
