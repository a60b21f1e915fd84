import importlib
import json
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from graphmill._check.command import check, check_paths
from graphmill._check.removals import REMOVALS, STILL_THERE_WITH


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, source):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        file.write(source if isinstance(source, bytes) else textwrap.dedent(source).lstrip("\n").encode())


def found_in(source):
    write("a.py", source)
    return [(finding.line, finding.name) for finding in check_paths(["a.py"])[1]]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("import tensorflow as tf\ntf.nn.nope(1).other", "tf.nn.nope"),
        ("import tensorflow.compat.v1 as v1\nv1.nope", "tf.compat.v1.nope"),
        ("import os\nimport tensorflow.nope", "tf.nope"),
        ("import tensorflow.nn\ntensorflow.nope", "tf.nope"),
        ("import os\nfrom tensorflow.python.ops import nope", "tf.python.ops.nope"),
        ("from tensorflow.contrib import slim as s\ns.nope()", "tf.contrib.slim.nope"),
        ("import tensorflow as tf; slim = tf.contrib.slim\nslim.nope()", "tf.contrib.slim.nope"),
        ("import tensorflow as tf; a, b = tf.nn, tf.train\nb.nope", "tf.train.nope"),
        ("import tensorflow as tf; a = b = tf.nn\na.nope", "tf.nn.nope"),
        ("import tensorflow as tf; tf = tf.compat.v1\ntf.nope", "tf.compat.v1.nope"),
        ("import tensorflow as tf\ntf.GraphKeys.NOPE", "tf.GraphKeys.NOPE"),
        ("import tensorflow as tf\ngetattr(tf.nn, 'nope')", "tf.nn.nope"),
        ("import tensorflow as tf\nf'{tf.nope}'", "tf.nope"),
        ("import tensorflow as tf\ndef f(tf=tf.nope): pass", "tf.nope"),
        ("import importlib; t = importlib.import_module('tensorflow')\nt.nope", "tf.nope"),
        ("from tensorflow.nn import *\nnope(relu(len([])))", "tf.nn.nope"),
        ("def f(): global tf; import tensorflow as tf\ndef g(): tf.nope", "tf.nope"),
        ("import tensorflow_probability as p\np.nope", "tfp.nope"),
        ("import numpy as np\nnp.zeros(1, np.float)", "numpy.float"),
        ("import numpy as np\nnp.fromstring(b'', 'u1'), np.fromstring('', sep=' ')", "numpy.fromstring"),
        ("from scipy.misc import *\nimread('a')", "scipy.misc.imread"),
        ("from numpy import *\nxrange(3)", "xrange"),
        ("d = {}\nd.iteritems()", ".iteritems"),
        ("import os\nfrom distutils.version import LooseVersion", "distutils"),
    ],
)
def test_finds_a_name_however_it_is_reached(source, name):
    assert found_in(source) == [(2, name)]


def test_leaves_working_code_alone():
    assert not found_in("""
        import numpy as np, six, sys, tensorflow as tf
        from six.moves import xrange
        try:
            import cPickle as pickle
        except ImportError:
            import pickle
        try:
            concat = tf.concat
        except AttributeError:
            concat = tf.nope
        if sys.version_info[0] == 2:
            text = unicode
        np.int = int
        tf.app.flags.FLAGS.rate, tf.float32.max, pickle.loads, xrange(np.int(3)), six.iteritems({})
        "tf.nope"  # tf.nope
        def score(tf, file, *long):
            return tf.nope, file, long, dict(unicode=1), [cmp for cmp in file]
        with open("a") as buffer:
            print(buffer, 00, end="")
        """)


def test_reports_a_choice_in_which_no_arm_works():
    source = "import tensorflow as tf\ntry:\n  tf.nope\nexcept AttributeError:\n  tf.neither\n"
    assert found_in(source) == [(3, "tf.nope"), (5, "tf.neither")]


def test_follows_aliases_through_the_projects_modules_and_runs_none():
    write("lib/ops.py", "import tensorflow as tf\nfrom main import *\nslim = tf.contrib.slim\nopen('ran', 'w')")
    write("lib/net.py", "from .ops import slim\nclass A:\n def f(self): self.s = slim\n def g(self): self.s.nope")
    write("Queue.py", "")
    write("main.py", "import Queue\nfrom lib.ops import *\nfrom lib import ops\ntf.nope\nops.slim.neither")
    write("env/pyvenv.cfg", "")
    write("env/other.py", "print 1")
    assert [(finding.place(), finding.name) for finding in check_paths(["."])[1]] == [
        ("lib/net.py:4", "tf.contrib.slim.nope"),
        ("main.py:4", "tf.nope"),
        ("main.py:5", "tf.contrib.slim.neither"),
    ]
    assert not os.path.exists("ran")


def test_lists_python_2_syntax_and_still_checks_names():
    assert found_in("""
        import tensorflow as tf
        print "loss", tf.nope
        print >>log, 1
        try: exec "a"
        except ValueError, error: raise TypeError, "b"
        a = 10L <> 0777
        b = `a` + ur"c"
        def f((x, y)): pass
        """) == [
        (2, "print statement"),
        (2, "tf.nope"),
        (3, "print >>"),
        (4, "exec statement"),
        (5, "except with a comma"),
        (5, "raise with a comma"),
        (6, "<> operator"),
        (6, "long integer"),
        (6, "octal integer"),
        (7, "backquotes"),
        (7, "ur string"),
        (8, "tuple parameter"),
    ]
    assert found_in(b"if 1:\n\ta = 1\n        b = 2\n") == [(3, "tabs mixed with spaces")]
    assert found_in("import tensorflow as tf\ntf.nope\na = (") == [(2, "tf.nope"), (3, None)]


@pytest.mark.parametrize(
    "start",
    [b"\xef\xbb\xbf# \xc3\xa9\r\n", b"# coding: latin-1 \n", "# coding: gbk\n".encode("gbk"), b"#\r"],
)
def test_reads_what_python_reads(start):
    text = b"'\xd6\xd0'" if b"coding" in start else b""
    assert found_in(start + b"import tensorflow as tf; tf.nope;" + text) == [(2, "tf.nope")]


def test_reads_notebooks_with_magics():
    cells = [
        ("markdown", "tf.prose"),
        ("code", ["%matplotlib inline\n", "!pip install x \\\n", "  y\n", "import tensorflow as tf\n", "tf.add?"]),
        ("code", "%%bash\nprint it"),
        ("code", "%%time\nfor i in []:\n    files = !ls\n    %time tf.nope()"),
    ]
    write("n.ipynb", json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}))
    assert [(finding.place(), finding.name) for finding in check_paths(["."])[1]] == [("n.ipynb:cell 4:4", "tf.nope")]


def test_reports_files_that_cannot_be_read_and_goes_on():
    for path, content in [("a.py", b"'\xe9'"), ("b.ipynb", b"{"), ("c.ipynb", b"[]"), ("d.py", b"xrange")]:
        write(path, content)
    assert [finding.kind for finding in check_paths(["."])[1]] == ["unreadable"] * 3 + ["python2"]


def test_exit_status_and_odd_file_names(capsys):
    assert check(["."], as_json=False) == check(["missing"], as_json=False) == 2
    write("good.py", "import tensorflow as tf")
    assert check(["."], as_json=False) == 0
    odd = 'a\n\x1b[2J"\udcff.py'
    write(odd, "xrange")
    write("tree_sitter.py", "raise SystemExit(3)")
    capsys.readouterr()
    assert check(["."], as_json=False) == 1
    assert capsys.readouterr().out.startswith(
        'a\\n\\x1b[2J"\\udcff.py:1: xrange is Python 2: use range (works under `graphmill run --python2`)\n'
    )
    process = subprocess.run([sys.executable, "-m", "graphmill", "check", "--json", "."], capture_output=True)
    report = json.loads(process.stdout)
    assert (process.returncode, report["files"], report["findings"][0]["file"]) == (1, 3, odd)


def test_a_reader_that_stops_early_gets_no_traceback():
    write("old.py", "xrange(1)\n" * 3000)
    command = [sys.executable, "-m", "graphmill", "check", "old.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"xrange" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def exists(name):
    parts = name.split(".")
    for split in range(len(parts), 0, -1):
        try:
            value = importlib.import_module(".".join(parts[:split]))
            for part in parts[split:]:
                value = getattr(value, part)
        except (ImportError, AttributeError):
            continue
        return True
    return False


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.4.0", reason="the table describes today's libraries")
@pytest.mark.filterwarnings("ignore")
def test_no_listed_name_is_still_in_its_library():
    names = [name for name in REMOVALS if name.startswith(("builtins.", "numpy.", "scipy.", "PIL.", "sklearn."))]
    assert [name for name in names if exists(name) and name not in STILL_THERE_WITH] == []
