"""Builds an sdist, and from that a self-contained wheel for this Python, into dist/. `make wheel` runs it."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from build import ProjectBuilder

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"


def run_tool(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def only(folder: Path, pattern: str) -> Path:
    (found,) = folder.glob(pattern)
    return found


def main() -> None:
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # For patchelf.
    # ccache serves the objects of `make build` if the compiler's name and the paths from the build folder are the
    # same. An isolated build would have nanobind's and NumPy's headers in a new place each time.
    os.environ.setdefault("CXX", "c++")
    run_tool("pip", "install", "--quiet", *ProjectBuilder(ROOT).build_system_requires)
    from licences import add_licences  # It needs nanobind.

    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        run_tool("build", ROOT, "--no-isolation", "--config-setting=build-dir=build", "--outdir", work)
        run_tool("auditwheel", "repair", only(work, "*.whl"), "--wheel-dir", work / "repaired")
        run_tool("wheel", "unpack", only(work, "repaired/*.whl"), "--dest", work / "unpacked")
        add_licences(only(work, "unpacked/*"), platform.machine())
        DIST.mkdir(exist_ok=True)
        run_tool("wheel", "pack", only(work, "unpacked/*"), "--dest-dir", DIST)
        shutil.copy(only(work, "*.tar.gz"), DIST)


if __name__ == "__main__":
    main()
