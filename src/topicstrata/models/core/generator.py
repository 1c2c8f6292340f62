"""torch has one random generator for all threads, so its borrowers take turns."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from topicstrata.support.forks import process_lock

_turn = process_lock()


@contextmanager
def borrowed_generator(seed: int) -> Iterator[None]:
    """Seed the CPU's generator, and hand it back as it was."""
    with _turn, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield
