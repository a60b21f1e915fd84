"""Packs a wheel, the GPU's checks and the packages that they import, for a machine that has a GPU and no network.

Run it with the Python that the wheel is for. NVIDIA's libraries stay out: that machine must have them.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_BYTES = 64 << 20
TOOLS = ["autograd", "matplotlib", "pillow", "pytest", "scikit-learn", "scipy"]
SOURCES = ["benchmarks/race", "pyproject.toml", "tests/conformance", "tests/fuzz", "tests/gpu", "tests/python"]


def install_packages(wheel: Path, folder: Path, left_out: list[str]) -> None:
    """Installs the wheel and the tools, and drops the parts that nothing imports."""
    tools = [tool for tool in TOOLS if tool not in left_out]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary", ":all:"]
    subprocess.run([*pip, "--target", folder, wheel, *tools], check=True)
    for tests in list(folder.rglob("tests")):
        # NumPy's own testing module imports from one of these.
        if tests.is_dir() and tests.relative_to(folder).parts[0] != "numpy":
            shutil.rmtree(tests)


def main() -> None:
    """Writes gpu-check-TAG.tar.xz beside the wheel."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--without", nargs="*", choices=TOOLS, default=[], help="those that the machine has already")
    options = parser.parse_args()
    bundle = options.wheel.with_name("gpu-check-cp{}{}.tar.xz".format(*sys.version_info))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "gpu-check")
        install_packages(options.wheel, folder / "packages", options.without)
        tracked = subprocess.run(
            ["git", "ls-files", "-z", *SOURCES], cwd=ROOT, check=True, capture_output=True, text=True
        )
        for name in filter(None, tracked.stdout.split("\0")):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
        packing = ["tar", "--use-compress-program", "xz -T0 --x86 --lzma2", "--owner=0", "--group=0"]
        subprocess.run([*packing, "-cf", bundle, "-C", scratch, folder.name], check=True)
    size = bundle.stat().st_size
    print(f"{bundle}: {size / (1 << 20):.1f} MiB. Unpack it, and run gpu-check/tests/gpu/check.py.")
    if size >= MOST_BYTES:
        sys.exit(f"It must stay under {MOST_BYTES >> 20} MiB.")


if __name__ == "__main__":
    main()
