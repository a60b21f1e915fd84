import os
import re
import struct
from pathlib import Path

import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill.v1._protos import messages

DATA = ".data-00000-of-00001"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(values, **options):
    with tf.Graph().as_default(), tf.Session() as session:
        variables = {key: tf.Variable(value) for key, value in values.items()}
        session.run(tf.global_variables_initializer())
        return tf.train.Saver(variables, **options).save(session, "model", write_meta_graph=False)


def read_all(path):
    reader = tf.train.NewCheckpointReader(path)
    return {key: reader.get_tensor(key).tolist() for key in reader.get_variable_to_shape_map()}


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("fault", ["shape", "dtype", "key", "checksum"])
def test_a_failed_restore_changes_no_variable(fault, use_resource):
    last = {"shape": np.ones(3), "dtype": np.ones(2, np.int64)}.get(fault, np.ones(2))
    path = write({"a": np.ones(2), "y" if fault == "key" else "z": last})
    if fault == "checksum":
        Path(path + DATA).write_bytes(Path(path + DATA).read_bytes()[:-1] + b"!")
    variables = [tf.Variable(np.zeros(2), name=name, use_resource=use_resource) for name in "az"]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    kind = {"key": tf.errors.NotFoundError, "checksum": tf.errors.DataLossError}
    with pytest.raises(kind.get(fault, tf.errors.InvalidArgumentError), match="'z'"):
        tf.train.Saver().restore(session, path)
    assert not np.any(session.run(variables))


def test_large_restored_values_are_not_shared():
    value = np.arange(1_500_000, dtype=np.float32)  # Several pieces, the last of them short.
    path = write({"a": value})
    first, second = (tf.Variable(tf.zeros_like(value)) for _ in range(2))
    tf.train.init_from_checkpoint(path, {"a": first})
    stored = first.initial_value
    session = tf.Session()
    for fetches in ([], stored):
        fetched = session.run([first.initializer, second.assign(stored).op, fetches])[2]
        session.run(first.assign_add(tf.ones_like(value)).op)
        np.testing.assert_array_equal(session.run([first, second]), [value + 1, value])
    np.testing.assert_array_equal(fetched, value)


@pytest.mark.parametrize(("version", "suffix"), [(2, ".index"), (2, DATA), (1, "")])
def test_any_cut_or_changed_byte_is_noticed_or_harmless(version, suffix):
    path = write({"numbers": np.arange(3), "words": ["a", "bc"]}, write_version=version)
    file, expected = Path(path + suffix), read_all(path)
    whole = file.read_bytes()
    place = rf"'{re.escape(str(file))}' at offset \d+"
    noticed = 0
    for position, byte in enumerate(whole):
        file.write_bytes(whole[:position])
        with pytest.raises(tf.errors.DataLossError, match=place):
            read_all(path)
        file.write_bytes(whole[:position] + bytes([byte ^ 0x81]) + whole[position + 1 :])
        try:
            assert read_all(path) == expected
        except tf.errors.DataLossError as error:
            noticed += bool(re.search(place, error.message))
    assert noticed >= len(whole) - 55  # The footer's padding and the empty meta-index are never used.


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def masked_checksum(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (crc & 1) * 0x82F63B78
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def spelt_out(key, value):
    return b"\0" + varint(len(key)) + varint(len(value)) + key + value


def block(entries, pack=None, restarts=1):
    """`pack` stands for Snappy."""
    body = entries + struct.pack("<II", 0, restarts)
    body = pack(body) + b"\1" if pack else body + b"\0"
    return body + struct.pack("<I", masked_checksum(body))


def write_index(entry, more=b"", block_size=None, index_size=None, listings=1, **form):
    entries = spelt_out(b"", b"\x08\x01") + spelt_out(b"a", messages.BundleEntryProto(**entry).SerializeToString())
    data = block(entries + more, **form)
    index = block(spelt_out(b"b", b"\0" + varint(block_size or len(data) - 5)) * listings)
    handles = b"\0\0" + varint(len(data)) + varint(index_size or len(index) - 5)
    Path("model.index").write_bytes(data + index + handles.ljust(40, b"\0") + bytes.fromhex("57fb808b247547db"))


def ever_longer_keys():
    """Each repeats all of the one before, and holds an empty tensor."""
    empty = messages.BundleEntryProto(dtype=1, shape=shape(0)).SerializeToString()
    longer = (varint(length) + b"\1" + varint(len(empty)) + b"b" + empty for length in range(20_000, 21_000))
    return spelt_out(b"b" * 20_000, empty) + b"".join(longer)


def shape(*extents):
    return {"dim": [{"size": extent} for extent in extents]}


@pytest.mark.parametrize(
    ("entry", "sizes", "cause"),
    [
        ({"dtype": 1, "shape": shape(1 << 40), "size": 1 << 42}, {}, "truncated"),
        ({"dtype": 1, "shape": shape(1 << 40), "size": 4}, {}, "claims 4 bytes"),
        ({"dtype": 1, "shape": shape(1 << 40, 1 << 40), "size": 4}, {}, "cannot be read"),
        ({"dtype": 7, "shape": shape(1 << 40), "size": 4}, {}, "damaged"),
        ({"dtype": 1, "size": 4, "offset": -4}, {}, "offset -4"),
        ({"dtype": 1, "size": 4, "shard_id": 5}, {}, "shard 5 of 1"),
        ({"dtype": 77}, {}, "77"),
        ({"dtype": 1, "shape": shape(4), "slices": [{"extent": [{"start": 3, "length": 2}]}]}, {}, "outside"),
        ({"dtype": 1, "shape": shape(1 << 40), "slices": [{"extent": [{}]}]}, {}, "lacks a slice"),
        ({"dtype": 1, "size": 4}, {"block_size": 2**64 - 1}, "claims a block"),
        ({"dtype": 1, "size": 4}, {"index_size": 1 << 50}, "claims a block"),
        ({"dtype": 1, "size": 4}, {"listings": 2}, "blocks overlap"),
        ({"dtype": 1, "size": 4}, {"restarts": 2**32 - 1}, "no room"),
        ({"dtype": 1, "size": 4}, {"more": b"\0" + varint(2**32 - 1) + b"\2b"}, "does not fit"),
        ({"dtype": 1, "size": 4}, {"more": b"\2\0\0"}, "does not fit"),
        ({"dtype": 1, "size": 4}, {"more": ever_longer_keys()}, "does not fit"),
        ({"dtype": 1, "size": 4}, {"pack": lambda body: varint(2**32 - 1) + b"\0a"}, "cannot be unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_false_claims_with_valid_checksums_are_refused(entry, sizes, cause):
    write({"a": np.float32(0)})
    write_index(entry, **sizes)
    with pytest.raises(tf.errors.DataLossError, match=cause):
        read_all("model")


def test_a_compressed_index_is_read():
    write({"a": np.float32(2)})
    entry = {"dtype": 1, "size": 4, "crc32c": masked_checksum(struct.pack("<f", 2))}
    write_index(entry, pack=lambda body: varint(len(body)) + bytes([(len(body) - 1) << 2]) + body)
    assert read_all("model") == {"a": 2}


def test_a_table_of_several_blocks_gives_each_of_its_entries():
    values = {f"w{number}": np.full(40_000, number, np.float32) for number in range(7)}
    assert read_all(write(values, write_version=1)) == {key: value.tolist() for key, value in values.items()}


def test_a_slice_that_is_listed_twice_does_not_make_up_for_a_missing_one():
    write({"a": np.float32(0)})
    write_index({"dtype": 1, "shape": shape(2), "slices": [{"extent": [{"length": 1}]}] * 2})
    with pytest.raises(tf.errors.InvalidArgumentError, match="overlap"):
        read_all("model")


def test_any_byte_but_zero_is_a_true_bool():
    write({"a": np.uint8([0, 1, 2, 255])})
    write_index({"dtype": 10, "shape": shape(4), "size": 4, "crc32c": masked_checksum([0, 1, 2, 255])})
    assert tf.train.load_variable("model", "a").tobytes() == b"\0\1\1\1"


@pytest.mark.parametrize(
    ("saved", "wanted", "unmatched"),
    [
        (["enc/kernel", "enc/bias"], ["net/enc/kernel", "net/enc/bias"], 0),
        (["net/enc/kernel", "net/bias"], ["enc/kernel", "bias"], 0),
        (["rnn/cell/weights", "rnn/cell/biases", "step"], ["rnn/cell/kernel", "rnn/cell/bias", "step"], 0),
        (["dense/kernel", "dense/bias"], ["dense_1/kernel", "dense_1/bias"], 0),
        (["a/w", "a/bb"], ["a/w", "a/bb", *(f"head/w{number}" for number in range(30))], 30),
    ],
)
def test_missing_keys_come_with_a_fix_that_works(saved, wanted, unmatched):
    path = write({key: np.ones(size + 1, np.float32) for size, key in enumerate(saved)})
    for size, name in enumerate(wanted):
        tf.get_variable(name, [size + 1])
    session = tf.Session()
    with pytest.raises(tf.errors.NotFoundError, match="not found in checkpoint") as caught:
        tf.train.Saver().restore(session, path)
    lines = caught.value.message.splitlines()
    assert len(lines) <= 20
    assert all(name in lines[0] for name in set(wanted) - set(saved))
    names = {"tf": tf}
    exec("\n".join(line.strip() for line in lines if line.startswith(("    stored =", "    saver ="))), names)
    names["saver"].restore(session, path)
    assert len(session.run(tf.report_uninitialized_variables())) == unmatched


@pytest.mark.parametrize("path", ["model.index", "model" + DATA, "model.meta", ".", "./", "modl"])
def test_a_wrong_path_is_told_the_right_one(path):
    write({"a": 1.0})
    tf.Variable(0.0, name="a")
    with pytest.raises((ValueError, tf.errors.OpError), match=r"(Pass|holds) '(\./)?model'"):
        tf.train.Saver().restore(tf.Session(), path)


def test_a_state_file_from_notepad_reads_like_a_clean_one(caplog):
    write({"a": 1.0})
    Path("checkpoint").write_bytes(b'\xef\xbb\xbfall_model_checkpoint_paths: "model"\r\nmodel_checkpoint_path: "model"')
    assert tf.train.latest_checkpoint(".") == os.path.join(".", "model")
    Path("checkpoint").write_text('model_checkpoint_path: "C:\\\\runs\\\\model"')
    assert tf.train.latest_checkpoint(".") is None
    assert "restore from './model'" in caplog.text
    Path("checkpoint").write_text("model")
    assert tf.train.get_checkpoint_state(".") is None
    assert "line 1" in caplog.text
    Path("checkpoint").write_text('model_checkpoint_path: "model"', encoding="utf-16")
    assert tf.train.get_checkpoint_state(".") is None
    assert "Save it as UTF-8" in caplog.text


def test_a_line_appended_to_a_state_file_wins():
    write({"a": 1.0})
    Path("checkpoint").write_text('model_checkpoint_path: "other"\nmodel_checkpoint_path: "model"\n')
    assert tf.train.latest_checkpoint(".") == os.path.join(".", "model")


def test_inspect_checkpoint_prints_values(capsys):
    tf.python.tools.inspect_checkpoint.print_tensors_in_checkpoint_file(write({"a": [1, 2]}), "", True)
    assert capsys.readouterr().out == "tensor_name:  a\n[1 2]\n# Total number of params: 2\n"
