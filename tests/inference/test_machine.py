import os
import subprocess
import sys

import numpy as np
import pytest

from app.inference.cores import share_cores, usable_cores
from app.inference.devices import PROBE_GRAPH, choose_device
from app.inference.sessions import CPU, open_session


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "200000 100000\n"}, 2),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({"own": "0::/team/medspan\n", "team/cpu.max": "300000 100000\n"}, 3),
        ({}, 64),
    ],
)
def test_threads_follow_the_containers_quota(tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert usable_cores(tmp_path, tmp_path / "own") == expected


@pytest.mark.parametrize(("processes", "expected"), [(4, 4), (5, 4), (32, 1)])
def test_a_servers_processes_divide_the_cores(tmp_path, monkeypatch, processes, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    share_cores(processes)
    try:
        assert usable_cores(tmp_path, tmp_path / "own") == expected
    finally:
        share_cores(1)


def test_a_cpu_gets_integer_weights():
    device = choose_device("cpu", "auto")
    assert device.provider == CPU and device.precision in ("int8", "int7")


def test_cuda_without_a_gpu_stops_the_start_and_names_the_cause():
    environment = {**os.environ, "MEDSPAN_DEVICE": "cuda", "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-c", "from app.cli.main import main; main()", "serve", "--port", "0"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "no NVIDIA GPU" in result.stderr and "Traceback" not in result.stderr


def test_serving_never_imports_the_training_stack():
    script = (
        "import importlib, pkgutil, sys, app\n"
        "for module in pkgutil.walk_packages(app.__path__, 'app.'): importlib.import_module(module.name)\n"
        "print(sorted({'torch', 'transformers', 'sklearn', 'training'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "[]"


def test_choosing_a_device_does_not_import_onnx():
    script = "import sys, app.inference.devices as d; d.choose_device('cpu', 'auto'); sys.exit('onnx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_probe_multiplies_by_full_range_weights():
    sums = open_session(PROBE_GRAPH).run(None, {"row": np.ones((4, 16), np.uint8)})[0]
    assert (sums == 16 * 127).all()
