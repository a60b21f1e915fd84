"""Gathers the licences of other people's code in a wheel, from the Debian packages that it came from."""

from __future__ import annotations

import re
import shutil
import subprocess
from pathlib import Path

import nanobind

# These leave no shared library to find them by: we use only their headers. Only x86-64 uses Xbyak.
COMPILED_IN = ("*/eigen3/Eigen/Core", "*/highwayhash/sip_hash.h")
COMPILED_IN_ON_X86 = ("*/xbyak/xbyak.h",)
COMMON_LICENCES = Path("/usr/share/common-licenses")


def package_of(pattern: str) -> str:
    """Returns the installed package that has a file of this pattern."""
    found = subprocess.run(["dpkg-query", "--search", pattern], stdout=subprocess.PIPE, text=True, check=True)
    return found.stdout.partition(":")[0]


def original_name(bundled: Path) -> str:
    """Takes out the hash that auditwheel puts into a library's name."""
    return re.sub(r"-[0-9a-f]{8}(?=[.])", "", bundled.name)


def add_licences(unpacked: Path, machine: str) -> None:
    """Writes them under the wheel's dist-info/licenses/bundled, one for each package."""
    (metadata,) = unpacked.glob("*.dist-info")
    folder = metadata / "licenses" / "bundled"
    folder.mkdir(parents=True)

    patterns = [f"/*lib/*/{original_name(library)}" for library in (unpacked / "graphmill.libs").iterdir()]
    patterns += COMPILED_IN + (COMPILED_IN_ON_X86 if machine == "x86_64" else ())
    for package in set(map(package_of, patterns)):
        notice = Path("/usr/share/doc", package, "copyright").read_text(encoding="utf-8")
        (folder / f"{package}.txt").write_text(notice, encoding="utf-8")
        # Debian's notices refer to the long licences by path.
        for name in re.findall(rf"{COMMON_LICENCES}/([\w.-]*\w)", notice):
            shutil.copyfile(COMMON_LICENCES / name, folder / f"common-licenses-{name}.txt")

    add_nanobind_licences(folder)


def add_nanobind_licences(folder: Path) -> None:
    """nanobind comes from PyPI, and has a hash map inside whose licence heads its source."""
    package = Path(nanobind.__file__).parent
    (licence,) = package.parent.glob("nanobind-*.dist-info/**/LICENSE")
    shutil.copyfile(licence, folder / "nanobind.txt")
    source = (package / "ext/robin_map/include/tsl/robin_map.h").read_text(encoding="utf-8")
    (folder / "robin-map.txt").write_text("".join(source.partition("*/\n")[:2]), encoding="utf-8")
