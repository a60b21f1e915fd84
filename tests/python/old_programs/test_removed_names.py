import subprocess
import sys
from pathlib import Path


def test_old_names_work_under_the_command(tmp_path):
    command = [sys.executable, "-m", "graphmill", "run", str(Path(__file__).with_name("removed_names_program.py"))]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert outcome.stdout == "checked\n", outcome.stderr


def test_installing_the_tensorflow_name_alone_restores_nothing():
    child = "import time; print(hasattr(time, 'clock'))"
    parent = (
        f"import graphmill, subprocess, sys; graphmill.install(); subprocess.run([sys.executable, '-c', {child!r}])"
    )
    assert subprocess.check_output([sys.executable, "-c", parent], text=True) == "False\n"
