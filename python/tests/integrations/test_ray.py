import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

import lockon
import pytest
from batch_cases import *  # noqa: F403
from manual import examples, run_example
from offline import import_offline

# One machine on loopback that reports to nobody. Ray reads these when it is imported.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
ray = import_offline("ray")


@pytest.fixture(scope="module")
def batch():
    folder = tempfile.mkdtemp()  # The paths of its sockets must be short.
    # Without this file in its home, Ray asks each cloud's metadata server where it is running,
    # even with usage statistics off.
    Path(folder, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", folder)
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=0,
            include_dashboard=False,
            object_store_memory=100 << 20,
            _node_ip_address="127.0.0.1",
            _temp_dir=folder,
        )
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        yield partial(lockon.batch, ray=True)
        ray.shutdown()
    shutil.rmtree(folder, ignore_errors=True)


@pytest.mark.usefixtures("batch")
@pytest.mark.parametrize("code", examples("ray"))
def test_the_example_of_the_manual(code, tmp_path):
    assert [result.status for result in run_example(code, tmp_path)["results"]] == ["done"] * 2
