"""`nose.tools`, which nbgrader's manual long used and which no longer loads on Python 3.12.

Its functions are `unittest`'s assertions under lower-case names.
"""

import re
import unittest
from functools import cache
from types import ModuleType

OLD_NAMES = {
    "assert_equals": "assert_equal",
    "assert_not_equals": "assert_not_equal",
    "assert_almost_equals": "assert_almost_equal",
    "assert_not_almost_equals": "assert_not_almost_equal",
    "assert_raises_regexp": "assert_raises_regex",
    "assert_regexp_matches": "assert_regex",
    "eq_": "assert_equal",
    "ok_": "assert_true",
}


@cache
def tools() -> ModuleType:
    case, module = unittest.TestCase(), ModuleType("nose.tools")
    for name in dir(case):
        if re.fullmatch(r"assert[A-Z][a-zA-Z]*", name):
            setattr(module, re.sub("[A-Z]", r"_\g<0>", name).lower(), getattr(case, name))
    vars(module).update({old: getattr(module, new) for old, new in OLD_NAMES.items()})
    return module


def package() -> ModuleType:
    module = ModuleType("nose")
    vars(module).update(tools=tools())
    return module
