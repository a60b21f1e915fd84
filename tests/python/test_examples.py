import re
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_digits_learns():
    command = [sys.executable, "-m", "graphmill", "run", EXAMPLES / "digits.py"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert process.returncode == 0, process.stderr
    assert float(re.fullmatch(r"test accuracy: (.*)%\n", process.stdout)[1]) >= 95
