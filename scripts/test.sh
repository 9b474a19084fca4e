# `./run test` with no arguments. Sourced by ./run.

BACKGROUND=()

# Each job has a process group of its own, so that all of it ends if ./run does.
in_background() {
  set -m
  ("$@") </dev/null &
  BACKGROUND+=($!)
  set +m
  trap 'kill -- "${BACKGROUND[@]/#/-}" 2>/dev/null' EXIT
}

await_background() {
  local job
  for job in "${BACKGROUND[@]}"; do wait "$job"; done
  trap - EXIT
}

fetch_test_models() {
  env -u OLLAMA_HOST sidewise model fetch
  # Nothing listens on that port, so sidewise starts an Ollama of its own.
  OLLAMA_HOST=127.0.0.1:1 sidewise model fetch --set model.api=ollama --set model.locator=boxes
}

test_training() {
  check_training
  "${TRAINING_PYTHON[@]}" -m sidewise_training --quick
}

# Downloads, conversions and most of ROS's first build leave a core free, so they run side by side.
test_everything() {
  cd "$ROOT"
  in_background npm run --silent check
  in_background fetch_test_models
  use_training
  in_background test_training
  use_ros
  use_rosbags
  await_background
  node_modules/.bin/vitest run --project fast
  # The tests on real topics mostly wait, so those that only compute get the time between.
  in_background nice -n 10 node_modules/.bin/vitest run --project long
  node_modules/.bin/vitest run --project ros --project model
  await_background
  exit
}
