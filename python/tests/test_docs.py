import pytest
from manual import examples, run_example


@pytest.mark.filterwarnings("error::UserWarning:__main__")  # As a batch gives when a video fails.
@pytest.mark.parametrize("code", examples())
def test_example_runs(code, tmp_path):
    run_example(code, tmp_path)
