"""The files that each released version wrote, in tests/fixtures/VERSION, still give the values that it had."""

import json
import shutil

import pytest

import graphmill
import graphmill.v1 as tf
from write_fixtures import HERE, VALUES, functions, values_from, write_version

VERSIONS = sorted(HERE.glob("[0-9]*"))
KINDS = [kind for version in VERSIONS for kind in sorted(version.iterdir()) if kind.name != VALUES]


def check(kind):
    expected = json.loads((kind.parent / VALUES).read_text())[kind.name]
    actual = values_from(functions("read_")[kind.name], kind)
    tf.nest.assert_same_structure(actual, expected)
    close = [pytest.approx(x, rel=1e-5, abs=1e-6) if isinstance(x, float) else x for x in tf.nest.flatten(expected)]
    assert tf.nest.flatten(actual) == close


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: f"{kind.parent.name}/{kind.name}")
def test_files_give_their_values(kind, tmp_path):
    check(shutil.copytree(kind.parent, tmp_path / "copy") / kind.name)


@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.name)
def test_no_kind_of_file_has_been_lost(version):
    assert {path.name for path in version.iterdir()} == {VALUES, *json.loads((version / VALUES).read_text())}


def test_this_version_has_its_files():
    assert HERE / graphmill.__version__ in VERSIONS, "Run `make fixtures`."


def test_the_next_version_can_write_files_that_name_no_folder(tmp_path):
    write_version(tmp_path)
    for kind in functions("write_"):
        check(tmp_path / kind)
    contents = {path.name: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert [name for name, held in contents.items() if bytes(tmp_path) in held or bytes(HERE) in held] == []
