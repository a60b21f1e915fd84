#!/bin/bash
# Sets up a checkout on Debian or Ubuntu: installs the missing system packages, then builds graphmill into .venv.
# With --dev it also installs what `make lint`, `make sanitize` and the tests of MPI need.
set -euo pipefail
cd "$(dirname "$0")"

packages=(ccache cmake g++ make ninja-build pkg-config protobuf-compiler python3-dev python3-venv)
packages+=(libeigen3-dev libgif-dev libgtest-dev libhwy-dev libjpeg-dev libleveldb-dev libpng-dev libprotobuf-dev)
packages+=(libisal-dev libre2-dev libsnappy-dev zlib1g-dev)
packages+=(libabsl-dev libfarmhash-dev libhighwayhash-dev libicu-dev)
[[ $(uname -m) != x86_64 ]] || packages+=(libxbyak-dev)
case "$*" in
  "") ;;
  --dev) packages+=(clang-22 clang-format clang-tidy-22 libclang-rt-22-dev libdnnl-dev iproute2 openmpi-bin) ;;
  *) echo "usage: ./setup.sh [--dev]" >&2; exit 2 ;;
esac

if ! command -v apt-get >/dev/null; then
  echo "setup.sh needs apt-get. Install your system's equivalents of these, then run \`make setup\`:" >&2
  echo "  ${packages[*]}" >&2
  exit 1
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed ]] || missing+=("$package")
done
if ((${#missing[@]})); then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install --yes --no-install-recommends "${missing[@]}"
fi

make setup
