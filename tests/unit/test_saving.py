import pytest

from crosspoll_cli.output import saving
from crosspoll_common.errors import Problem


def test_a_link_is_written_through(tmp_path):
    link, target = tmp_path / "latest", tmp_path / "backup"
    link.symlink_to(target)
    with saving(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")


def test_a_failed_save_leaves_what_was_there(tmp_path):
    path = tmp_path / "backup"
    path.write_bytes(b"old")
    with pytest.raises(Problem, match="No space"), saving(path):
        raise OSError(28, "No space left on device")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
