"""The package as a guest in another program."""

import os
import subprocess
import sys

import pytest

from tests.programs import Program

KERNEL = """
import numba, torch
from topicstrata.support.compiled import kernel

@kernel("f4[::1]")
def double(x):
    for i in numba.prange(len(x)):
        x[i] *= 2

double(x := torch.ones(3))
print(x.tolist())
"""


@pytest.mark.parametrize("layer", ["default", "workqueue"])
def test_a_host_keeps_its_state_and_can_use_threads_and_forks(layer):
    variables = {"NUMBA_THREADING_LAYER": layer, "NUMBA_NUM_THREADS": "2"}
    assert "All held" in Program("tests.support.host_program", **variables).output()


def test_kernels_compile_with_nowhere_to_keep_them(tmp_path):
    (tmp_path / "program.py").write_text(KERNEL)
    (blocked := tmp_path / "__pycache__").touch()  # Not even root can write inside a file.
    variables = os.environ | dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked)
    )
    output = subprocess.check_output([sys.executable, tmp_path / "program.py"], env=variables)
    assert output.strip() == b"[2.0, 2.0, 2.0]"
