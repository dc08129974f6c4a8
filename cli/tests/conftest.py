import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture
def clip(tmp_path):
    from support import y4m_bytes

    path = tmp_path / "clip.y4m"
    path.write_bytes(y4m_bytes())
    return path


@pytest.fixture(scope="session")
def screen(tmp_path_factory):
    from screen import virtual_screen

    with virtual_screen(tmp_path_factory.mktemp("screen")) as made:
        yield made
