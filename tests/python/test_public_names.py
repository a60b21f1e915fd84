"""No name in the lists of tests/public_names has been lost, and every public name is in them."""

import subprocess
import sys

import pytest

import header_names
import python_names
import record_public_names


def test_the_lists_hold_and_are_complete():
    """In a process of its own, since other tests add names."""
    command = [sys.executable, record_public_names.__file__, "--check"]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert outcome.returncode == 0, outcome.stderr


def test_a_lost_python_name_shows():
    kept = "tf.nn: relu(features) softmax=tf.math.softmax\ntf.InteractiveSession: <tf.Session close()"
    assert python_names.lost(kept) == []
    gone = ["gone", "relu(x)", "relu=tf.abs", "<tf.train"]
    assert python_names.lost(f"tf.nn: {' '.join(gone)}") == [f"tf.nn: {entry}" for entry in gone]
    assert python_names.lost("tf.gone:") == ["tf.gone"]


@pytest.mark.parametrize(
    ("before", "now", "fits"),
    [
        ("(a,b=)", "(a,b=,c=,*,d=,**more)", True),
        ("(a,*,b)", "(a=,b=)", True),
        ("(a,b=)", "(a,c=,b=)", False),
        ("(a,b=)", "(a,b)", False),
        ("(a,b=)", "(a,*,b=)", False),
        ("(a)", "(a,*,b)", False),
        ("(a,*,b=)", "(a)", False),
        ("(a,**more)", "(a)", False),
        ("(a,*more)", "(a,b=,*more)", False),
    ],
)
def test_a_function_may_only_gain_optional_parameters(before, now, fits):
    assert python_names.takes_every_call(now, before) == fits


def test_a_header_gives_its_public_declarations(tmp_path):
    (tmp_path / "a.h").write_text(
        """namespace n {
        namespace detail { int hidden(); }
        struct Pair { int first; void (*second)(int x); };
        class Box { int secret_; public: int size(const Pair& pair, int unit = kOne) const { return 1; } };
        }"""
    )
    assert header_names.current(tmp_path).splitlines() == [
        "n: struct Pair",
        "n::Pair: int first [0]",
        "n::Pair: void(* second)(int) [1]",
        "n: class Box",
        "n::Box: int size(const Pair&, int = kOne) const",
    ]
