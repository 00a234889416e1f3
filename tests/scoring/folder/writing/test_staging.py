import pytest

from scoring.data.errors import InputError
from scoring.folder.writing.staging import staged_folder
from tests.scoring.splits.cases import contents, some_rows, split_into


def test_a_folder_that_holds_anything_is_left_as_it_is(tmp_path):
    split_into(tmp_path / "out", some_rows())
    before = contents(tmp_path / "out")
    with pytest.raises(InputError, match="not empty"):
        split_into(tmp_path / "out", some_rows(), seed="another")
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_file_in_the_way_is_refused(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a file"), staged_folder(tmp_path / name):
        pass


@pytest.mark.parametrize("exists", [False, True])
def test_an_interrupted_split_leaves_nothing(tmp_path, exists):
    def interrupt(stage, share):
        if stage == "Writing qualifying":
            raise KeyboardInterrupt

    if exists:
        (tmp_path / "out").mkdir()
    with pytest.raises(KeyboardInterrupt):
        split_into(tmp_path / "out", some_rows(), extras={"progress": interrupt})
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["out"] * exists + ["out.csv"]


@pytest.mark.parametrize("workplace", [".out.unfinished", "out/.unfinished"])
def test_what_a_killed_split_left_is_cleared(tmp_path, workplace):
    (tmp_path / workplace / "split").mkdir(parents=True)
    (tmp_path / workplace / "split" / "stale").touch()
    with staged_folder(tmp_path / "out") as draft:
        (draft / "fresh").touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["fresh", "out"]


def test_two_splits_cannot_write_one_folder(tmp_path):
    with staged_folder(tmp_path / "out") as draft:
        (draft / "first").touch()
        with pytest.raises(InputError, match="another split"), staged_folder(tmp_path / "out"):
            pass
    assert list(contents(tmp_path)) == ["out/first"]


def test_the_working_directory_can_be_the_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with staged_folder(tmp_path.relative_to(tmp_path)) as draft:
        (draft / "made").touch()
    assert list(contents(tmp_path.cwd())) == ["made"]
