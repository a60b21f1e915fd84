"""Text as people save it, and what the parsers say about bad input."""

import gzip

import numpy as np
import pytest

import graphmill.v1 as tf

SAVED_AS = {
    "clean": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "no last newline": lambda text: text[:-1].encode(),
}
WORDS = "naïve\nNew York\nend\n"
TABLE = 'name,count\n"Doe, ""J""",1\nplain,\n'


def run(fetches):
    with tf.Session() as sess:
        sess.run(tf.tables_initializer())
        return sess.run(fetches)


def all_of(dataset):
    return run(dataset.batch(100).make_one_shot_iterator().get_next())


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "file.txt"
        path.write_bytes(content)
        return str(path)

    return save


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_vocabulary_reads_like_the_clean_file(saved, form):
    table = tf.contrib.lookup.index_table_from_file(saved(SAVED_AS[form](WORDS)))
    assert run(table.lookup(WORDS.split("\n"))).tolist() == [0, 1, 2, -1]


@pytest.mark.parametrize("form", SAVED_AS)
def test_lines_read_like_the_clean_file(saved, form):
    assert all_of(tf.data.TextLineDataset(saved(SAVED_AS[form](WORDS)))).tolist() == WORDS.encode().splitlines()


@pytest.mark.parametrize("form", SAVED_AS)
def test_csv_reads_like_the_clean_file(saved, form):
    names, counts = all_of(tf.data.experimental.CsvDataset(saved(SAVED_AS[form](TABLE)), ["", 7], header=True))
    assert (names.tolist(), counts.tolist()) == ([b'Doe, "J"', b"plain"], [1, 7])


def test_blank_lines_are_skipped_where_they_can_mean_nothing(saved):
    def columns(content, defaults):
        return [column.tolist() for column in all_of(tf.data.experimental.CsvDataset(saved(content), defaults))]

    assert columns(b"1,2\r\n\r\n3,4\r\n\r\n", [0, 0]) == [[1, 3], [2, 4]]
    assert columns(b"1\n\n3\n", [7]) == [[1, 7, 3]]
    assert run(tf.contrib.lookup.index_table_from_file(saved(b"a\nb\n\n\n")).size()) == 2


@pytest.mark.parametrize(("content", "firsts"), [(b"1,2\n\n3,4\n\n", [b"1", b"3"]), (b'"1,2"\n\n', [b"1,2", b"?"])])
def test_the_files_width_decides_what_a_blank_line_means(saved, content, firsts):
    assert all_of(tf.data.experimental.CsvDataset(saved(content), ["?"], select_cols=[0]))[0].tolist() == firsts


def test_decode_csv_makes_no_row_out_of_a_blank_line():
    with pytest.raises(tf.errors.InvalidArgumentError, match="record 1 is empty"):
        run(tf.decode_csv(["1", ""], [7]))


@pytest.mark.parametrize(
    ("content", "compression", "error", "cause"),
    [
        (b"", None, ValueError, "is empty"),
        (b"id;score\n1;0,5\n", None, ValueError, "separated by ';'"),
        (TABLE.encode("utf-16"), None, ValueError, "Save it as UTF-8"),
        (gzip.compress(TABLE.encode()), None, ValueError, "pass compression_type"),
        (gzip.compress(TABLE.encode())[:-12], "GZIP", tf.errors.DataLossError, "file.txt' is not a whole GZIP"),
        (TABLE.encode(), "ZLIB", tf.errors.DataLossError, "file.txt' is not a whole ZLIB"),
    ],
    ids=["empty", "semicolons", "UTF-16", "compressed", "cut", "not compressed"],
)
def test_make_csv_dataset_says_why_it_finds_no_columns(saved, content, compression, error, cause):
    with pytest.raises(error, match=cause):
        tf.data.experimental.make_csv_dataset(saved(content), 2, compression_type=compression)


def test_a_vocabulary_may_start_with_the_zero_byte(saved):
    assert run(tf.contrib.lookup.index_table_from_file(saved(b"\0\n\1\n")).lookup([b"\1", b"\0"])).tolist() == [1, 0]


def test_a_table_serves_a_dataset_wherever_it_is_made(saved):
    path = saved(b"a\nb\n")
    outside = tf.contrib.lookup.index_table_from_tensor(["b"], num_oov_buckets=1)
    dataset = tf.data.TextLineDataset(path).map(
        lambda word: (outside.lookup(word), tf.contrib.lookup.index_table_from_file(path).lookup(word))
    )
    iterator = dataset.batch(2).make_initializable_iterator()
    with tf.Session() as sess:
        sess.run([tf.tables_initializer(), iterator.initializer])
        assert [ids.tolist() for ids in sess.run(iterator.get_next())] == [[1, 0], [0, 1]]


def test_a_csv_error_counts_the_lines_inside_quotes(saved):
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"file.txt, line 3: column 1 holds 'x'"):
        all_of(tf.data.experimental.CsvDataset(saved(b'"a\nb",1\nc,x\n'), ["", 7]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WORDS.encode("utf-16"), "UTF-16.*Save it as UTF-8"),
        (WORDS.encode("utf-16-le"), "UTF-16.*Save it as UTF-8"),
        (WORDS.encode("utf-16-be"), "UTF-16.*Save it as UTF-8"),
        (WORDS.replace("\n", "\r\n").encode("utf-16-le"), "UTF-16.*Save it as UTF-8"),
        (b"\n\n", "no entries"),
        (gzip.compress(WORDS.encode(), mtime=0), "GZIP"),
        (b"a\nb\n\n\nc", "line 3 is empty"),
        (b"a\nb\na\n", "'a' is at .*line 1 and again at .*line 3"),
    ],
)
def test_a_bad_vocabulary_is_explained(saved, content, cause):
    table = tf.contrib.lookup.index_table_from_file(saved(content))
    with pytest.raises(tf.errors.OpError, match=cause):
        run(table.size())


def test_one_file_can_fill_tables_with_different_delimiters(saved):
    path = saved(b"a,b c\n")
    tables = [tf.contrib.lookup.index_table_from_file(path, key_column_index=0, delimiter=mark) for mark in ", "]
    assert [ids.tolist() for ids in run([table.lookup(["a", "a,b"]) for table in tables])] == [[0, -1], [-1, 0]]


def test_decode_csv_takes_lines_as_python_reads_them():
    numbers, words = run(tf.decode_csv(["\ufeff1,a\r\n", "2,b\n"], [0, ""]))
    assert (numbers.tolist(), words.tolist()) == ([1, 2], [b"a", b"b"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1;2", "2 fields, but has 1.*';', pass that as field_delim"),
        ("", "blank lines"),
        ("id,price", "skip the header"),
        ('1,"2,5"', "decimal point"),
        ("1.0,2", "read it as a float"),
        ('1,"2', "needs CsvDataset"),
    ],
)
def test_a_bad_csv_record_is_explained(line, cause):
    with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
        run(tf.decode_csv(line, [0, 0.0]))


def serialized_example():
    example = tf.train.Example()
    example.features.feature["ids"].int64_list.value.extend([1, -1, 300])
    example.features.feature["sizes"].float_list.value.extend([0.5, 2])
    example.features.feature["words"].bytes_list.value.extend([b"one", b""])
    return example.SerializeToString()


def test_messages_take_bools_and_arrays_of_one_element():
    assert tf.train.Int64List(value=[7, True, np.False_, np.array([3])]).value == [7, 1, 0, 3]
    assert tf.train.FloatList(value=np.array([[0.5], [2]])).value == [0.5, 2]
    assert tf.Summary.Value(tag="loss", simple_value=np.array([1.5])) == tf.Summary.Value(tag="loss", simple_value=1.5)
    for refused in ([1.5], [np.arange(2)], 3):
        with pytest.raises(TypeError):
            tf.train.Int64List(value=refused)


def test_a_missing_feature_lists_the_keys_that_exist():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"Feature: id .* which has .*'ids'"):
        run(tf.parse_single_example(serialized_example(), {"id": tf.FixedLenFeature([], tf.int64)}))


def test_numbers_need_not_be_packed():
    def field(number, payload):
        return bytes([number << 3 | 2, len(payload)]) + payload

    ids = field(1, b"i") + field(2, field(3, b"\x08\x05\x08\xac\x02"))
    sizes = field(2, field(2, b"\x0d" + np.float32(1.5).tobytes())) + field(1, b"f")
    wanted = {"i": tf.FixedLenFeature([2], tf.int64), "f": tf.FixedLenFeature([], tf.float32)}
    parsed = run(tf.parse_single_example(field(1, field(1, ids) + field(1, sizes)), wanted))
    assert (parsed["i"].tolist(), parsed["f"]) == ([5, 300], 1.5)


def test_a_damaged_example_is_parsed_or_refused():
    record = tf.placeholder(tf.string, [])
    kinds = {"ids": tf.int64, "sizes": tf.float32, "words": tf.string}
    parsed = tf.parse_single_example(record, {key: tf.VarLenFeature(dtype) for key, dtype in kinds.items()})
    whole = serialized_example()
    with tf.Session() as sess:
        for end in range(1, len(whole)):
            with pytest.raises(tf.errors.InvalidArgumentError, match="not a serialized Example"):
                sess.run(parsed, {record: whole[:end]})
        refusals = 0
        for at in range(len(whole)):
            for byte in (0, 1, 0x7F, 0xFF):
                try:
                    sess.run(parsed, {record: whole[:at] + bytes([byte]) + whole[at + 1 :]})
                except tf.errors.InvalidArgumentError:
                    refusals += 1
    assert 0 < refusals < 4 * len(whole)


def test_truncated_compressed_data_is_refused():
    with pytest.raises(tf.errors.DataLossError, match="truncated"):
        run(tf.decode_compressed(gzip.compress(b"abc" * 50)[:-12], "GZIP"))
