# shellcheck shell=bash
# Shared by the scripts: finds the checkout, installs missing packages, builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# Installs whichever of these Debian or Ubuntu packages are missing, or says what is needed.
install_packages() {
  local package missing=() sudo=()
  if ! command -v dpkg-query >/dev/null; then
    echo "smfsim: not a Debian or Ubuntu system; it needs the equivalents of: $*" >&2
    return 0
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "smfsim: installing ${missing[*]}" >&2
  if ! { "${sudo[@]}" apt-get update -qq &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq \
      --no-install-recommends "${missing[@]}"; } >&2; then
    echo "smfsim: could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

install_build_packages() {
  # Debian 12's default Boost is 1.74, too old; later releases have a new enough default.
  local boost=libboost-dev
  if grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then boost=libboost1.81-dev; fi
  install_packages g++ cmake ninja-build ccache mold "$boost" nlohmann-json3-dev libssl-dev zlib1g-dev libfmt-dev \
    libcli11-dev libpugixml-dev libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev
}

# configure PRESET [CMAKE OPTION...]. Warnings are errors in CI only.
configure() {
  local werror=OFF
  if [[ ${CI:-} == true ]]; then werror=ON; fi
  install_build_packages
  cmake -S "$root" --preset "$1" -DSMFSIM_WERROR="$werror" "${@:2}" --log-level=WARNING >/dev/null
}

# Builds the given targets. Progress goes to standard error, so that a command's own output can be piped.
build() {
  configure release
  cmake --build "$root/build/release" --parallel "${JOBS:-$(nproc)}" --target "$@" >&2
}
