/robot1/sidewise:
  ros__parameters:
    robot:
      kind: arm
      radius: 1
    model.name: qwen3-vl
