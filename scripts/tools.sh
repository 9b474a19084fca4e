# Set-up of Node, the npm packages and Ollama. Sourced by ./run.

say() { echo "sidewise: $*" >&2; }
die() { say "$@" >&2; exit 2; }
digest() { cat "$@" | cksum; }

# step STAMP KEY WHAT COMMAND...
# Runs COMMAND unless STAMP holds KEY. The stamp is written last, so an interrupted step runs again.
step() {
  local stamp=$1 key=$2 what=$3
  shift 3
  [[ -f $stamp && $(<"$stamp") == "$key" ]] && return
  mkdir -p "$DEPS/logs"
  local log=$DEPS/logs/$1.log
  (
    flock -n 9 || { say "waiting for another set-up to finish"; flock 9; }
    [[ -f $stamp && $(<"$stamp") == "$key" ]] && exit
    say "$what"
    rm -f "$stamp"
    # Not `|| ...`: that would switch off errexit inside the command.
    set +e
    (set -e; "$@") </dev/null >"$log" 2>&1 9>&-
    status=$?
    if ((status != 0)); then
      tail -n 15 "$log" >&2
      die "set-up failed while $what; the whole log is $log, and running again resumes here"
    fi
    echo "$key" >"$stamp"
  ) 9>"$DEPS/lock"
}

conda_client() { type -P micromamba || type -P mamba || type -P conda; }

# conda_create CLIENT PREFIX SPEC...
conda_create() {
  rm -rf "$2"
  "$1" create -q -y -p "$2" --override-channels -c conda-forge "${@:3}"
}

# from_conda NAME SPEC WHAT: a prefix each, because Ollama crashes beside other ggml builds.
from_conda() {
  local prefix=$DEPS/$1 client
  if [[ ! -f $prefix/.done || $(<"$prefix/.done") != "$2" ]]; then
    client=$(conda_client) ||
      die "$3 is missing: install it, or put micromamba, mamba or conda on PATH and run this again"
    step "$prefix/.done" "$2" "installing $3 from conda-forge" conda_create "$client" "$prefix" "$2"
  fi
}

use_node() {
  # 22.18 is the first release that runs TypeScript files without a flag.
  if ! node -e 'process.exit(process.features.typescript ? 0 : 1)' 2>/dev/null; then
    from_conda node nodejs=24.16.0 "Node 22.18 or later"
    export PATH=$DEPS/node/bin:$PATH
  fi
}

# Without scripts: rclnodejs's own would fail where there is no ROS. ros.sh does its work.
npm_install() { cd "$ROOT" && npm ci --ignore-scripts --include=dev --include=optional; }

use_npm_packages() {
  step "$ROOT/node_modules/.done" "$(digest "$ROOT/package-lock.json")" "installing the npm packages" npm_install
}

# use_ollama yes|if-possible|no: whether to install one if there is none.
use_ollama() {
  if type -P ollama >/dev/null; then return; fi
  if [[ $1 == yes ]] || { [[ $1 == if-possible && -z ${OLLAMA_HOST:-} ]] && conda_client >/dev/null; }; then
    from_conda ollama 'ollama=0.24.0=cpu*' Ollama
  fi
  if [[ -f $DEPS/ollama/.done ]]; then
    export PATH=$PATH:$DEPS/ollama/bin OLLAMA_MODELS=${OLLAMA_MODELS:-$DEPS/models}
  fi
}

use_llama_server() {
  if type -P llama-server >/dev/null; then return; fi
  from_conda llama 'llama.cpp=9222=cpu*' llama-server
  # This build uses no AVX, except through BLAS.
  export PATH=$PATH:$DEPS/llama/bin MTMD_BACKEND_DEVICE=BLAS LLAMA_ARG_FLASH_ATTN=off
}

install_open3d() {
  local client
  rm -rf "$DEPS/open3d"
  python3 -m venv "$DEPS/open3d"
  # Its processor-only build exists for x86-64 alone.
  "$DEPS/open3d/bin/pip" install -q --no-compile "open3d$([[ $(uname -m) != x86_64 ]] || echo -cpu)==$1"
  # It is linked to a desktop's libraries, which a server lacks.
  if ! "$DEPS/open3d/bin/python" -c 'import open3d' && client=$(conda_client); then
    conda_create "$client" "$DEPS/open3d/desktop" libegl libgl libidn2 libudev1 libusb xorg-libx11
  fi
  LD_LIBRARY_PATH=$DEPS/open3d/desktop/lib "$DEPS/open3d/bin/python" -c 'import open3d'
}

use_open3d() {
  step "$DEPS/open3d/.done" 0.20.0 "installing Open3D, the benchmark's peer" install_open3d 0.20.0
  export OPEN3D_PYTHON=$DEPS/open3d/bin/python OPEN3D_LIBRARIES=$DEPS/open3d/desktop/lib
}

install_rosbags() {
  rm -rf "$DEPS/rosbags"
  python3 -m venv "$DEPS/rosbags"
  "$DEPS/rosbags/bin/pip" install -q --no-compile "rosbags==$1"
}

use_rosbags() {
  step "$DEPS/rosbags/.done" 0.11.9 "installing rosbags, which reads the tests' MCAP files" install_rosbags 0.11.9
}
