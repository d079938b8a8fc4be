# shellcheck shell=bash
# Sourced by tools/kettle and tools/test. `is_built` runs before every command, so it starts no Python.

kettle_root=${BASH_SOURCE[0]%/tools/setup/*}

# The interpreter behind `python3`. A program started through a pyenv shim gets that interpreter's
# own folder on PATH, and must come to the same answer. `pyenv which` is too slow to ask each time.
find_python() {
  local python root folder=$PWD version=${PYENV_VERSION-}
  python=$(command -v python3 || echo /usr/bin/python3)
  root=${python%/shims/python3}
  if [[ $root != "$python" && -d $root/versions ]]; then
    while [[ -n $folder && ! -f $folder/.python-version ]]; do folder=${folder%/*}; done
    [[ -n $version ]] || version=$(cat "$folder/.python-version" "$root/version" 2>/dev/null || true)
    python=$root/versions/${version%%[:[:space:]]*}/bin/python3
    [[ -x $python ]] || python=$(python3 -c 'import sys; print(sys.executable)' || true)
  fi
  echo "$python"
}

# Each Python and each KETTLE_TORCH gets a build of its own, whose worker is for that torch.
choose_build() {
  local name
  name=$(find_python | cksum)
  name=python-${name%% *}${KETTLE_TORCH:+-torch-$KETTLE_TORCH}
  [[ ${KETTLE_OPTIMISE-} != 0 ]] || name+=-unoptimised
  kettle_build=${KETTLE_BUILD_DIR:-$kettle_root/build/$name}
}
choose_build

# The file `built` lists what the build depends on, and has the time at which the build began.
is_built() {
  local inputs changed
  [[ -f $kettle_build/built && -f $kettle_build/asked-for && -x $kettle_build/bin/kettle ]] ||
    return 1
  mapfile -t inputs <"$kettle_build/built"
  [[ ${inputs[0]} == "$kettle_root/CMakeLists.txt" ]] || return 1
  [[ $(<"$kettle_build/asked-for") == "torch ${KETTLE_TORCH-}" ]] || return 1
  changed=$(find -H "${inputs[@]}" \( -name __pycache__ -prune \) -o -cnewer "$kettle_build/built" \
    -print -quit -o \( -name '*-packages' -prune \) 2>&1) && [[ -z $changed ]]
}

set_up() {
  if ! command -v python3 >/dev/null; then
    if [[ $EUID != 0 ]]; then
      echo "kettle: Python 3.10 or later is needed: sudo apt-get install python3" >&2
      exit 1
    fi
    echo "kettle: installing python3 with apt" >&2
    { apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq install python3; } \
      </dev/null >/dev/null
    choose_build
  fi
  # Checked here, since an older Python cannot even import the set-up.
  if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    echo "kettle: cannot set up: Python 3.10 or later is needed" >&2
    exit 1
  fi
  python3 -B "$kettle_root/tools/setup" "$kettle_build" "$1" </dev/null >&2
}

# Puts whatever had to be installed privately within reach, after the user's own.
use_build() {
  # shellcheck source=/dev/null
  source "$kettle_build/environment"
}
