# `./run fit-scorer WORLD.glb...` fits the scorer of the `embedding` locator on those worlds. Sourced by ./run.

fit_scorer() {
  local examples=$ROOT/out/scorer weights=$ROOT/src/core/grounding/embedding/weights.ts stage names
  (($# > 0)) || { say "give one or more glTF worlds"; return 2; }
  mapfile -t names < <(basename -a "$@" | sed 's/\.[^.]*$//')
  rm -f "$examples"/*.jsonl
  for stage in shapes patches crops opinions; do
    say "collecting examples: $stage"
    printf '%s\0' "$@" | xargs -0 -P "$(nproc)" -I WORLD \
      node --disable-warning=ExperimentalWarning "$ROOT/scripts/scorer/collect.ts" "$stage" WORLD "$examples"
    "${TRAINING_PYTHON[@]}" "$ROOT/scripts/scorer/fit.py" "$examples" "${names[@]}" >"$examples/weights.ts"
    "$ROOT/node_modules/.bin/prettier" --stdin-filepath "$weights" <"$examples/weights.ts" >"$weights"
  done
}
