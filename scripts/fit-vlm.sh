# `./run fit-vlm WORLD.glb` trains the default model's LoRA in that world, and writes weights/. Sourced by ./run.

fit_vlm() {
  (($# == 1)) || { say "give one glTF world"; return 2; }
  local out=$ROOT/out/vlm train=("${TRAINING_PYTHON[@]}" -m sidewise_training)
  # Only the training resumes, so the same command goes on from there.
  if [[ ! -e $out/wired ]]; then
    rm -rf "$out"
    sidewise synth "$out/rooms" --world "$1" --names "$ROOT/sim/sets/world-kinds.json" --count 440 --seed 1 --still
    sidewise synth "$out/data" --export "$out/rooms" --bases 2 --scales 1 --movers 1 --most 3 --holdout 0.02 \
      --measure direction --measure distance --measure "from the base, pose untold" --measure "own side, from-base"
    "${train[@]}" wire "$out/data" "$out/wired" --model HuggingFaceTB/SmolVLM-500M-Instruct
  fi
  "${train[@]}" fit "$out/data" "$out/run" --model "$out/wired" --batch 1 --rate 4e-4 --rank 12 --steps 400
  cp "$out"/run/lora/* "$ROOT/weights"
}
