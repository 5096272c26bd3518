"""A solution's result such as 3e-12 may be a p-value, or 0 with a rounding error.

The default tolerance would pass 0 in its place, and a tighter one would fail another rounding
error. Only the author knows which is meant, so such a check is refused until they say.
"""

import numpy as np

from grader.checks.claims import Claim
from grader.checks.comparing import parts_of
from grader.errors import GraderFault


def refuse_values_lost_in_the_tolerance(claims: list[Claim], is_one_case: bool) -> None:
    """In a single case each part of a result must stand clear of 0. Of many, only one must."""
    sizes = [size for claim in claims for size in _sizes(claim)]
    lost = [size for size, atol in sizes if 0 < size <= atol]
    is_any_clear = any(size > atol for size, atol in sizes)
    if lost and (is_one_case or not is_any_clear):
        raise GraderFault(
            f"the solution gives numbers of only {max(lost):.1e}, so an answer of 0 would pass. "
            "If their digits matter, give atol=0 to Exercise(...) or expect(...). If they are "
            "rounding errors, give atol=1e-9"
        )


def _sizes(claim: Claim) -> list[tuple[float, float]]:
    """The largest size in each array of the solution's result, with a tolerance left as it is."""
    if not claim.is_from_solution or "atol" in dict(claim.options):
        return []
    arrays = (part for part in parts_of(claim.expected) if isinstance(part, np.ndarray))
    return [(float(abs(array).max(initial=0)), claim.atol) for array in arrays]
