"""Started by test_devices.py. Lightning starts it again as the second process."""

import gc
import hashlib
import sys
from pathlib import Path

import torch

from tests.models.test_training import NEURAL, estimator
from tests.planted import planted_corpus

if __name__ == "__main__":
    gc.freeze()  # Or the collector would search the imports, a second's work each time.
    for name in NEURAL:
        module = estimator(name).fit(planted_corpus(), accelerator="cpu", devices=2).fitted_.module
        weights = torch.nn.utils.parameters_to_vector(module.parameters()).detach().numpy()
        path = Path(sys.argv[1], f"{name}.{torch.distributed.get_rank()}")
        path.write_text(hashlib.sha256(weights).hexdigest())
    torch.distributed.barrier()
