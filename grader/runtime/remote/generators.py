"""A random generator as plain data, so that a test sees the answer draw from the one it passed."""

import random
from typing import Any

import numpy as np

from grader.runtime.values import Malformed


def is_generator(value: Any) -> bool:
    """Whether it is what `default_rng`, `RandomState` or `random.Random` makes."""
    if type(value) is np.random.Generator:
        bits = value.bit_generator
        return type(bits) is np.random.PCG64 and type(bits.seed_seq) is np.random.SeedSequence
    if type(value) is np.random.RandomState:
        return str(value) == "RandomState(MT19937)"
    return type(value) is random.Random


def state_of(generator: Any) -> tuple[Any, ...]:
    """Its kind and its state and, for a `Generator`, the seed from which it spawns others."""
    if type(generator) is np.random.Generator:
        bits: Any = generator.bit_generator
        return "Generator", bits.state, bits.seed_seq.state
    if type(generator) is np.random.RandomState:
        state: Any = generator.get_state()
        return "RandomState", (state[0], tuple(state[1].tolist()), *state[2:])
    return "Random", generator.getstate()


def make_generator(state: tuple[Any, ...]) -> Any:
    generator: Any
    if state[0] == "Generator":
        generator = np.random.default_rng(np.random.SeedSequence(**state[2]))
    else:
        generator = np.random.RandomState(0) if state[0] == "RandomState" else random.Random(0)
    set_state(generator, state[1])
    return generator


def set_state(generator: Any, state: Any) -> None:
    if type(generator) is np.random.Generator:
        generator.bit_generator.state = state
    elif type(generator) is random.Random:
        generator.setstate(state)
    elif type(state) is tuple and 0 <= state[2] <= len(state[1]) == 624:
        generator.set_state(state)
    else:  # NumPy would read beyond the state's end.
        raise Malformed("an impossible random state")
