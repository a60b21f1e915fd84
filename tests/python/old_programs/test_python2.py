import subprocess
import sys

import pytest

LANGUAGE = r'''
"""A docstring."""
import cPickle, itertools, multiprocessing, pickle, string, sys, urllib, Queue
from StringIO import StringIO
import numpy as np
import tensorflow as tf
import modern, future_division
from package import first
reload(sys); sys.setdefaultencoding("utf8")

assert __doc__ == "A docstring." and __name__ == "__main__" and sys.argv[1:] == ["--flag"]
assert (7 / 2, -7 / 2, 7. / 2, 0777, 10L, `1`) == (3, -4, 3.5, 511, 10, "1") and 1 <> 2
assert (np.arange(4) / 2).tolist() == [0, 0, 1, 1] and modern.half == future_division.half == 0.5
assert tf.Session().run([tf.constant(7) / 2, 7 / tf.constant(2), tf.constant(7.) / 2]) == [3, 3, 3.5]
assert tf.zeros([7]).shape[0] / 2 == 3 and tf.Variable(7) / 2 is not None
sizes, keys = {0: 9}, iter([0])
sizes[keys.next()] /= 2
floats = alias = np.ones(2)
floats /= 2
assert sizes.items() == [(0, 4)] and sizes.has_key(0) and list(sizes.iteritems()) == [(0, 4)] and alias[0] == 0.5
assert range(2) + map(abs, [-1]) + filter(None, [0, 2]) + zip([1], [2]) == [0, 1, 1, 2, (1, 2)]
assert (round(2.5), round(-0.5), round(2.675, 2), reduce(max, xrange(3))) == (3.0, -1.0, 2.67, 2)
assert sorted([1, 2], lambda a, b: cmp(b, a)) == [2, 1] and isinstance(u"x".decode("utf8"), basestring)
assert "C:\users" == "C:" + chr(92) + "users" and ur"\d" == r"\d" and string.lowercase[0] == "a"
assert list(itertools.izip("a", "b")) == [("a", "b")] and urllib.quote(" ") == "%20" and Queue.Queue().empty()
assert None < -1e9 and None <= None and not None >= 1 and "0" > 5.0 and [9] < (1,) and np.float32(1) > None
assert (np.arange(2) > 0).tolist() == [False, True] and (tf.constant(1) >= 2).op.type == "GreaterEqual"

def add((a, (b, c)), d=1):
	total = a + b
        return total + c + d
assert add((1, (2, 3))) == 7 and map(lambda (k, v): k + v, [(1, 2)]) == [3]

class Meta(type): pass
class Countdown:
    __metaclass__ = Meta
    def __init__(self, n): self.__n = n
    def __iter__(self): return self
    def __cmp__(self, other): return cmp(self.__n, other.__n)
    def next(self):
        self.__n /= 2
        if not self.__n: raise StopIteration, "done"
        return self.__n
assert list(Countdown(9)) == [4, 2, 1] and type(Countdown) is Meta and Countdown(1) < Countdown(2)

try:
    exec "raise ValueError('x')"
except ValueError, error:
    assert error.message == "x"
with open("data.pkl", "w") as f:
    cPickle.dump([1], f)
assert pickle.load(open("data.pkl")) == [1] and cPickle.loads(b"U\x01\xe9.") == u"\xe9"
text = StringIO()
print >>text, "a", 1
assert text.getvalue() == "a 1\n" and first.value == 2
print "one",
print "line"
print
print("%d" % 1) * 2
'''


@pytest.fixture
def run(tmp_path):
    def run_files(files, *arguments):
        for name, source in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        command = [sys.executable, "-m", "graphmill", "run", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run_files


def test_the_language_keeps_its_meaning(run, tmp_path):
    files = {
        "main.py": LANGUAGE,
        "modern.py": "half: float = 1 / 2",
        "future_division.py": "from __future__ import division\nhalf = 1 / 2",
        "package/__init__.py": "",
        "package/first.py": "import second\nfrom second import value\nassert second.__name__ == 'package.second'",
        "package/second.py": b"# coding: latin-1\r\nvalue = 5 / 2  # \xe9\r\n",
    }
    outcome = run(files, "--python2", "main.py", "--flag")
    assert outcome.stdout == "one line\n\n11\n", outcome.stderr
    assert not list(tmp_path.rglob("*.pyc"))


def test_bytecode_of_a_plain_run_is_not_used_and_modules_and_children_are_translated(run):
    files = {
        "half.py": "print(1 / 2)",
        "main.py": "import os, sys\nos.system(sys.executable + ' half.py')\nimport half",
    }
    assert run(files, "main.py").stdout == "0.5\n0.5\n"
    assert run({}, "--python2", "-u", "-m", "main").stdout == "0\n0\n"
    assert run({}, "main.py").stdout == "0.5\n0.5\n"


def test_errors_have_the_files_own_line_numbers(run):
    source = "def f((a, b)):\n    print a, \\\n        b\n    return a / b\n\nf((1, 0))\n"
    report = run({"main.py": source}, "--python2", "main.py").stderr
    assert 'main.py", line 6' in report and 'main.py", line 4' in report and "_old_python" not in report
    assert 'main.py", line 2' in run({"main.py": "print 1\nx = = 2\n"}, "--python2", "main.py").stderr


@pytest.mark.parametrize(
    ("source", "suggested"),
    [
        ("raise OSError, 'full'", True),
        ("xrange(1)", True),
        ("import cPickle", True),
        ("{}.iteritems()", True),
        ("x = = 2", False),
        ("undefined", False),
    ],
)
def test_a_plain_run_suggests_the_flag_only_where_it_helps(run, source, suggested):
    outcome = run({"main.py": source}, "main.py")
    assert outcome.returncode == 1
    assert ("--python2" in outcome.stderr) == suggested
