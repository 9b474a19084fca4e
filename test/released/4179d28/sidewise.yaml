# Every parameter, at its default. Copy this file and pass it as params_file.
/**:
  ros__parameters:
    # Configure and activate the node at start-up.
    autostart: true
    # Goals are given in this frame. auto: a camera with no robot.
    frames.base: 'base_link'
    # Memory is kept in this frame, which must not jump. Empty: odom; for an arm, the base.
    frames.fixed: ''
    # Routes are given in this frame when TF has it, else in the fixed frame.
    frames.map: 'map'
    # Where an arm’s route starts and its progress is measured. Empty: the base, and never reached.
    frames.tool: ''
    # Poses on the floor, or poses for a tool. (mobile, arm)
    robot.kind: 'mobile'
    # Metres. 0: 0.25; for an arm, 0.05. (0 to 5)
    robot.radius: 0.0
    # Metres. A mobile robot passes under anything higher. (0.01 to 10)
    robot.height: 1.5
    # Metres a second, to judge whether it gets out of a moving thing’s way. (0.01 to 5)
    robot.speed: 0.3
    # The model server. Empty: an Ollama at OLLAMA_HOST or the usual port, else one is started.
    model.url: ''
    # What the server speaks. A key is read from SIDEWISE_API_KEY. (ollama, chat-completions)
    model.api: 'ollama'
    # A vision model of that server.
    model.name: 'smolvlm-500m-instruct'
    # Seconds for one question; three times that for the first, and after one that took over a third of it. (0.05 to 290)
    model.timeout: 60.0
    # The model’s family, which sets the next four. auto: by its name. (auto, smolvlm, qwen2.5-vl, qwen3-vl, qwen3.5, gemma3, gemma4, lfm2.5-vl)
    model.profile: 'auto'
    # Show it one thing at a time, or have it draw boxes. (auto, crops, boxes)
    model.locator: 'auto'
    # The order and the scale of the numbers in its boxes. (auto, xyxy_1000, yxyx_1000, xyxy_1, yxyx_1, xyxy_pixels)
    model.box_format: 'auto'
    # Pixels: the side of a square with the picture’s area. 0: the profile’s. (0 to 4096)
    model.picture_size: 0.0
    # Pixels: the picture’s sides are multiples of this. 0: the profile’s. (0 to 256)
    model.picture_grid: 0.0
    # A folder in which to save each question, picture and reply.
    model.record: ''
    # A folder of saved replies, to use in place of the model.
    model.replies: ''
    # Who decides the side. checked: depth when it is sure, else the model. (checked, model, geometry)
    side.source: 'checked'
    # Hertz, of ~/goal. (0.1 to 200)
    goal.rate: 20.0
    # Metres within which the goal is reached. 0: 0.3; for an arm, 0.02. (0 to 5)
    goal.tolerance: 0.0
    # Metres that the pose must move before ~/fixed_goal is sent again. 0: half the tolerance. (0 to 5)
    goal.min_change: 0.0
    # floor: no depth image; things are placed by where their boxes meet the floor. none: sides only. (sensor, floor, none)
    depth.source: 'sensor'
    # Metres. Depth beyond this is ignored. (0.1 to 50)
    depth.max_range: 8.0
    # Metres for each count of a 16-bit depth image. (0.00001 to 0.1)
    depth.unit: 0.001
    # Seconds after which a frame or TF is stale, and the goal is withdrawn. (0.05 to 600)
    input.timeout: 2.0
    # Seconds by which the stamps of colour and depth may differ. (0 to 2)
    input.max_skew: 0.05
    # Whether images still have lens distortion. auto: not if the topic’s name has "rect". (auto, raw, rectified)
    input.lens: 'auto'
    # Degrees across the image, for a camera with no calibration. 0: such a camera is refused. (0 to 160)
    input.field_of_view: 0.0
    # Seconds for which a still thing out of view is remembered. (1 to 3600)
    memory.duration: 30.0
    # Seconds for which a moving thing out of view is assumed to carry on. (0.1 to 60)
    memory.coast: 5.0
    # What to go to: a description, or a track id such as id:7.
    task.target: ''
    # What to pass, or to go to a side of.
    task.obstacle: ''
    # left, right, front, behind or above.
    task.side: ''
    # Whose left the side is: robot (the default), camera, or a TF frame.
    task.viewpoint: ''
    # Pass on the side away from this.
    task.avoid: ''
    # Free text from which the model chooses a side.
    task.hint: ''
    # Metres from the robot’s edge to the surface. 0: 0.2; for an arm, 0.05. (0 to 100)
    task.standoff: 0.0
    # Where to go after the obstacle: X,Y,FRAME or X,Y,Z,FRAME.
    task.destination: ''
