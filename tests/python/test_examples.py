import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

import graphmill.v1 as tf

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_digits_learns():
    command = [sys.executable, "-m", "graphmill", "run", "--strict", EXAMPLES / "digits.py"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert process.returncode == 0, process.stderr
    assert float(re.fullmatch(r"test accuracy: (.*)%\n", process.stdout)[1]) >= 95


def test_dcgan_saves_a_sheet_of_digits(tmp_path):
    sheet = tmp_path / "sheet.png"
    command = [
        sys.executable,
        "-m",
        "graphmill",
        "run",
        "--strict",
        EXAMPLES / "dcgan.py",
        "--steps=800",
        f"--output={sheet}",
    ]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert process.returncode == 0, process.stderr
    # Grey images, which is how the generator starts, are 0.27 away.
    assert float(re.search(r"distance from the digits': (.*)\n", process.stdout)[1]) < 0.1
    with Image.open(sheet) as picture:
        assert picture.size == (480, 480)


def test_ctc_recogniser_learns():
    command = [sys.executable, "-m", "graphmill", "run", "--strict", EXAMPLES / "ctc_recogniser.py"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert process.returncode == 0, process.stderr
    assert float(re.fullmatch(r"digit error rate: (.*)%\n", process.stdout)[1]) <= 8


def test_digits_on_tensorboard_logs_each_kind_of_value(tmp_path):
    script = EXAMPLES / "digits_on_tensorboard.py"
    command = [sys.executable, "-m", "graphmill", "run", "--strict", script, "--steps=20", f"--logdir={tmp_path}"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert process.returncode == 0, process.stderr
    (path,) = tmp_path.glob("train/events.*")
    events = list(tf.train.summary_iterator(path))
    assert events[1].graph_def
    assert tf.train.latest_checkpoint(str(tmp_path)).endswith("model.ckpt-20")
    assert {value.WhichOneof("value") for value in events[-1].summary.value} == {"simple_value", "histo", "image"}
