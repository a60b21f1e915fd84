"""tf.gfile, file_io, the ops on whole files, and record files with each compression."""
import gzip
import os
import zlib

import tensorflow as tf
from tensorflow.python.lib.io import file_io

import probe

gfile, records = tf.gfile, tf.python_io
gfile.MakeDirs("d/sub/deep")
for path in ["top.txt", "d/a.txt", "d/.hidden.txt", "d/[q].txt", "d/sub/c.txt"]:
    file_io.write_string_to_file(path, "é\r\nb\nc")

for pattern in ["d/*", "*.txt", "top.txt", "./d/?.txt", "d/*/", "d/**/*.txt", "d/none", "*/sub/*", "d/[!a].txt",
                "d/\\[q].txt", "", "d/../d/a*", ["d/a*", "d/a.txt"]]:
    probe.value("glob %s" % pattern, sorted(gfile.Glob(pattern)))
for in_order in (True, False):
    probe.value("walk %s" % in_order, [[top, inner, sorted(files)] for top, inner, files in gfile.Walk("d", in_order)])
probe.value("walk of nothing", list(gfile.Walk("none")))
probe.value("stat", [gfile.Stat("d/a.txt").length, gfile.Stat("d").is_directory, gfile.Exists(""),
                     gfile.IsDirectory("d")])
probe.value("with a scheme", gfile.Exists("file://" + os.path.abspath("d")))

with gfile.GFile("d/a.txt") as file:
    probe.value("text", [file.readline(), file.tell(), list(file), file.seek(-3, 2), file.read(), file.size()])
probe.value("bytes", [gfile.Open("d/a.txt", "rb").read(4).hex(), gfile.FastGFile("d/a.txt", "rb").readlines()[1:]])
with gfile.GFile("d/a.txt", "a") as file:
    file.write(b"d")
    probe.value("appended", file.tell())
gfile.Copy("d/a.txt", "copy")
probe.value("copy", [file_io.filecmp("copy", "d/a.txt"), file_io.filecmp("copy", "top.txt"),
                     file_io.file_crc32("copy")])
gfile.Rename("copy", "top.txt", overwrite=True)
file_io.atomic_write_string_to_file("d/sub/c.txt", "new")
probe.value("moved", [file_io.read_file_to_string(path) for path in ("top.txt", "d/sub/c.txt")])
probe.value("listed", sorted(gfile.ListDirectory("d/sub")))

for name, action in [
    ("glob in nothing", lambda: gfile.Glob("none/*")),
    ("glob in a file", lambda: gfile.Glob("top.txt/*")),
    ("read nothing", gfile.GFile("none").read),
    ("read a directory", gfile.GFile("d").read),
    ("read a writer", gfile.GFile("none", "w").read),
    ("write a reader", lambda: gfile.GFile("top.txt").write("x")),
    ("write in nothing", lambda: gfile.GFile("none/a", "w").write("x")),
    ("a bad mode", lambda: gfile.GFile("top.txt", "x")),
    ("seek before the start", lambda: gfile.GFile("top.txt").seek(-1)),
    ("seek past the end", lambda: gfile.GFile("top.txt").seek(99)),
    ("list a file", lambda: gfile.ListDirectory("top.txt")),
    ("mkdir in nothing", lambda: gfile.MkDir("none/a")),
    ("makedirs in a file", lambda: gfile.MakeDirs("top.txt/a")),
    ("copy over", lambda: gfile.Copy("top.txt", "d/a.txt")),
    ("rename nothing", lambda: gfile.Rename("none", "other")),
    ("remove a directory", lambda: gfile.Remove("d")),
    ("remove a file as a tree", lambda: gfile.DeleteRecursively("top.txt")),
    ("an unknown scheme", lambda: gfile.Exists("unknown://a")),
    ("an unknown compression", lambda: records.TFRecordOptions("zip")),
    ("text as a record", lambda: records.TFRecordWriter("text").write("a")),
    ("several files at once", lambda: tf.read_file(["a"])),
]:
    probe.raises(name, action)

with tf.Session() as sess:
    contents, read = tf.placeholder(tf.string), tf.read_file("new/place/file")
    write = tf.write_file("new/place/file", contents)
    probe.raises("ReadFile of nothing", lambda: sess.run(read))
    for text in ("one", ""):
        sess.run(write, {contents: text})
        probe.value("ReadFile of %r" % text, sess.run(read))
    probe.value("MatchingFiles", sess.run(tf.matching_files(["d/a*", "d/*.txt"])))
gfile.DeleteRecursively("d")
probe.value("deleted", gfile.Exists("d"))

for compression, unpack in [("", bytes), ("GZIP", gzip.decompress), ("ZLIB", zlib.decompress)]:
    with records.TFRecordWriter("records", records.TFRecordOptions(compression, compression_level=1)) as writer:
        for record in (b"abc", b"", bytes(range(256)) * 1000):
            writer.write(record)
    probe.raises("write after close " + compression, lambda: writer.write(b"a"))
    probe.value("records " + compression, [zlib.crc32(r) for r in records.tf_record_iterator("records", compression)])
    probe.value("bytes " + compression, zlib.crc32(unpack(gfile.GFile("records", "rb").read())))
