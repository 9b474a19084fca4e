# `./run fit-vlm WORLD.glb` trains the default model's LoRA in that world, and writes weights/. Sourced by ./run.

fit_vlm() {
  (($# == 1)) || { say "give one glTF world"; return 2; }
  local out=$ROOT/out/vlm world=(--world "$1" --names "$ROOT/sim/sets/world-kinds.json")
  # Only the training resumes, so the same command goes on from there.
  if [[ ! -e $out/run ]]; then
    rm -rf "$out"
    sidewise synth "$out/walks" "${world[@]}" --count 44 --seed 3
    sidewise synth "$out/rooms" "${world[@]}" --count 700 --seed 1 --still
    sidewise synth "$out/data" --export "$out/walks" "$out/rooms" \
      --bases 2 --scales 2 --movers 2 --most 3 --holdout 0.02 \
      --measure direction --measure distance --measure "from the base, pose untold" \
      --measure "own side, from-base" --measure "motion, with memory" --measure "in 1 s, with memory"
  fi
  "${TRAINING_PYTHON[@]}" -m sidewise_training fit "$out/data" "$out/run" \
    --model HuggingFaceTB/SmolVLM-500M-Instruct --pose rays --batch 1 --rate 4e-4 --rank 12 --steps 3000
  cp "$out"/run/lora/* "$ROOT/weights"
}
