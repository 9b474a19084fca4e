# Set-up of the Python environment for training/. Sourced by ./run.

TRAINING=$DEPS/training

training_packages() { sed -n 's/^  "\(.*==.*\)",$/\1/p' "$ROOT/training/pyproject.toml"; }

install_training() {
  local client packages
  mapfile -t packages < <(training_packages)
  rm -rf "$TRAINING"
  # PyPI's PyTorch brings gigabytes of CUDA, which only a machine with a GPU has a use for.
  if ! type -P nvidia-smi && client=$(conda_client); then
    packages=("${packages[@]/#torch=/pytorch-cpu=}")
    packages=("${packages[@]/#matplotlib=/matplotlib-base=}")
    conda_create "$client" "$TRAINING" python=3.12 "${packages[@]/==/=}"
  else
    python3 -m venv "$TRAINING"
    "$TRAINING/bin/pip" install -q "${packages[@]}"
  fi
}

use_training() {
  step "$TRAINING/.done" "$(training_packages | digest)" "installing PyTorch and the other packages for training" install_training
}

# With the paths from before ROS is set up, whose packages and libraries are for another interpreter.
TRAINING_PYTHON=(env "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:-}" "PYTHONPATH=$ROOT/training" "$TRAINING/bin/python")

check_training() (
  cd "$ROOT/training"
  "${TRAINING_PYTHON[@]}" -m ruff format --check --quiet --config pyproject.toml ..
  "${TRAINING_PYTHON[@]}" -m ruff check --quiet --config pyproject.toml ..
  "${TRAINING_PYTHON[@]}" -m mypy
  "${TRAINING_PYTHON[@]}" -m pytest -q
)
