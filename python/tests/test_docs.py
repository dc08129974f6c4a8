import pytest
from manual import examples, run_example


@pytest.mark.filterwarnings("error::UserWarning:__main__")  # As a batch gives when a video fails.
@pytest.mark.parametrize("code", examples())
def test_example_runs(code, tmp_path):
    variables = run_example(code, tmp_path)
    if "north" in variables:  # The examples with many cameras, at the end of their videos.
        assert variables["north"] == variables["south"]
        assert variables["north"].boxes[0] == pytest.approx((126, 102, 80, 64), abs=6)
