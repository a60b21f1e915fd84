"""What graphmill promises about files beyond TensorFlow: damage is named, and nothing is lost."""

import gzip
import os
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import graphmill.v1 as tf

RECORDS = [b"first", b"", b"third" * 9]
COMPRESSIONS = ["", "GZIP", "ZLIB"]


def written(path, compression="", records=RECORDS):
    with tf.io.TFRecordWriter(path, compression) as writer:
        for record in records:
            writer.write(record)
    return path.read_bytes()


def read(path, compression=""):
    return list(tf.io.tf_record_iterator(path, compression))


def run_program(source, folder):
    command = [sys.executable, "-c", "import graphmill.v1 as tf\n" + source]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60, check=False)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "records"


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_every_truncation_is_refused_with_path_and_offset(path, compression):
    whole = written(path, compression)
    between_records = [] if compression else [21, 37]
    for length in set(range(1, len(whole))) - set(between_records):
        path.write_bytes(whole[:length])
        with pytest.raises(tf.errors.DataLossError, match=r"truncated.*records' at offset \d+"):
            read(path, compression)


def test_every_damaged_byte_is_refused_at_its_record(path):
    whole = written(path)
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        start = max(offset for offset in (0, 21, 37) if offset <= at)
        with pytest.raises(tf.errors.DataLossError, match=rf"corrupted record.* at offset {start}\)"):
            read(path)


def masked_crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


@pytest.mark.parametrize(("claim", "message"), [(2**63, "the limit is"), (2**31 - 1, "the file ends after 3")])
@pytest.mark.parametrize("compression", ["", "GZIP"])
def test_a_huge_claim_is_refused(path, claim, message, compression):
    length = struct.pack("<Q", claim)
    record = length + struct.pack("<I", masked_crc32c(length)) + b"abc"
    path.write_bytes(gzip.compress(record) if compression else record)
    with pytest.raises(tf.errors.DataLossError, match=message):
        read(path, compression)


@pytest.mark.parametrize("actual", COMPRESSIONS)
def test_the_wrong_compression_names_the_right_one(path, actual):
    written(path, actual)
    for claimed in set(COMPRESSIONS) - {actual}:
        with pytest.raises(tf.errors.DataLossError, match=f"pass compression_type='{actual}'"):
            read(path, claimed)


def test_a_plain_file_may_start_like_a_compressed_one(path):
    records = [bytes(0x8B1F)]
    assert written(path, records=records).startswith(b"\x1f\x8b")
    assert read(path) == records


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_joined_files_are_read_whole(path, compression):
    path.write_bytes(written(path, compression) * 2)
    assert read(path, compression) == RECORDS * 2


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_reader_follows_a_writer(path, compression):
    with tf.io.TFRecordWriter(path, compression) as writer:
        reader = tf.python.pywrap_tensorflow.PyRecordReader_New(path, 0, compression)
        for record in RECORDS:
            with pytest.raises(tf.errors.OutOfRangeError):
                reader.GetNext()
            writer.write(record)
            writer.flush()
            reader.GetNext()
            assert reader.record() == record


def test_bad_options_leave_an_existing_file_alone(path):
    written(path)
    with pytest.raises(tf.errors.InvalidArgumentError, match="level from -1 to 9"):
        tf.io.TFRecordWriter(path, tf.io.TFRecordOptions("GZIP", compression_level=12))
    assert read(path) == RECORDS


@pytest.mark.parametrize("open_writer", [tf.io.TFRecordWriter, lambda path: tf.gfile.GFile(path, "w")])
def test_a_full_disk_is_reported(open_writer):
    writer = open_writer("/dev/full")
    writer.write(b"a")
    with pytest.raises(tf.errors.ResourceExhaustedError, match="/dev/full; No space"):
        writer.close()


def test_files_that_are_never_closed_are_whole(tmp_path):
    source = (
        "records = tf.io.TFRecordWriter('records', 'GZIP'); records.write(b'a')\n"
        "text = tf.gfile.GFile('text', 'w'); text.write('b')"
    )
    assert run_program(source, tmp_path).stderr == ""
    assert read(tmp_path / "records", "GZIP") == [b"a"]
    assert (tmp_path / "text").read_text() == "b"


def steps_in(folder):
    return [[event.step for event in tf.train.summary_iterator(path)] for path in sorted(folder.iterdir())]


def test_events_outlive_a_kill(tmp_path):
    source = "import os\nwriter = tf.summary.FileWriter('.'); writer.add_summary(b'', 7); os.kill(os.getpid(), 9)"
    assert run_program(source, tmp_path).returncode == -signal.SIGKILL
    assert steps_in(tmp_path) == [[0, 7]]


def test_writers_of_one_second_keep_their_own_files(tmp_path):
    first, second = tf.summary.FileWriter(tmp_path), tf.train.SummaryWriter(tmp_path)
    first.add_summary(b"", 1)
    second.add_summary(b"", 2)
    first.close()
    with pytest.warns(UserWarning, match="drops events"):
        first.add_summary(b"", 3)
    first.reopen()
    first.add_summary(b"", 4)
    assert steps_in(tmp_path) == [[0, 1], [0, 2], [0, 4]]


def test_writers_of_one_session_share_a_file(tmp_path):
    with tf.Session() as sess:
        for step in (1, 2):
            tf.summary.FileWriter(tmp_path, session=sess).add_summary(b"", step)
    assert steps_in(tmp_path) == [[0, 1, 2]]


def test_other_records_are_not_events(path):
    written(path, records=[b"", b"\xff"])
    with pytest.raises(tf.errors.DataLossError, match=r"not an Event .* at offset 16"):
        list(tf.train.summary_iterator(path))


def test_text_loses_its_byte_order_mark_and_keeps_whole_characters(path):
    path.write_bytes("\ufeffé€\r\n\ufeffb".encode())
    assert list(tf.gfile.GFile(path)) == ["é€\n", "\ufeffb"]
    file = tf.gfile.GFile(path)
    assert [file.read(1), file.read(1)] == ["é", "€"]
    assert tf.gfile.GFile(path, "rb").read() == path.read_bytes()


def test_names_need_not_be_utf8(tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    (tmp_path / odd).write_text("a")
    (found,) = tf.gfile.Glob(tmp_path / "caf*")
    assert (Path(found).name, tf.gfile.GFile(found).read()) == (odd, "a")


def test_a_file_copied_onto_itself_survives(path):
    whole = written(path)
    tf.gfile.Copy(path, path, overwrite=True)
    assert path.read_bytes() == whole


def test_remote_and_malformed_paths_are_refused():
    with pytest.raises(tf.errors.UnimplementedError, match=r"scheme 'gs'.*local files only"):
        tf.gfile.GFile("gs://bucket/a").read()
    with pytest.raises(tf.errors.InvalidArgumentError, match="NUL"):
        tf.gfile.Exists("a\0b")


def test_data_files_are_found_beside_the_caller():
    assert tf.resource_loader.get_path_to_datafile("a") == os.path.join(os.path.dirname(__file__), "a")


def test_the_first_tensor_summary_is_named_by_its_node():
    tf.tensor_summary("weights", [1.5, 2.0], labels=["dense"], name="w")
    with tf.Session() as sess:
        (value,) = tf.Summary.FromString(sess.run(tf.merge_all_summaries())).value
    assert (value.node_name, tf.make_ndarray(value.tensor).tolist()) == ("w", [1.5, 2.0])
