# Every parameter, at its default. Copy this file and pass it as params_file.
/**:
  ros__parameters:
    # Configure and activate the node.
    autostart: true
    # The frame of goals; auto for a camera with no robot.
    frames.base: "base_link"
    # The frame of tracks, which must not jump. Empty means odom, or an arm’s base.
    frames.fixed: ""
    # The frame of routes, if TF has it; otherwise the fixed frame.
    frames.map: "map"
    # The colour camera’s optical frame (z forward, x right, y down), if its images name another.
    frames.camera: ""
    # Where an arm’s route starts. Empty means the base, and the status is never reached.
    frames.tool: ""
    # The link that MoveIt Servo moves, if not frames.tool. ~/goal is then this link’s pose.
    frames.servo: ""
    # Goals are on the floor, or for a tool. (mobile, arm)
    robot.kind: "mobile"
    # In metres, at least 0.05 (arm: 0.005). 0 means 0.25 (arm: 0.05). (0 to 5)
    robot.radius: 0.0
    # An outline in place of robot.radius, as Nav2 writes it: "[[0.4, 0.2], [0.4, -0.2], [-0.3, 0.0]]".
    robot.footprint: ""
    # In metres, at least 0.05 for a mobile robot, which passes under anything higher. (0.01 to 10)
    robot.height: 1.5
    # In metres per second. (0.01 to 5)
    robot.speed: 0.3
    # The highest step that it drives over, in metres. With 0, it avoids all that it can tell from the floor. (0 to 0.5)
    robot.step_height: 0.0
    # The steepest ramp that it drives on, in degrees. (0 to 30)
    robot.max_slope: 6.0
    # The model server’s address; empty means the embedded model or Ollama. Another machine can be named only at start-up.
    model.url: ""
    # auto is embedded for a SmolVLM if neither model.url nor OLLAMA_HOST is set, and otherwise ollama. A key is read from SIDEWISE_API_KEY. (auto, embedded, ollama, chat-completions)
    model.api: "auto"
    # A vision model on the server, or a SmolVLM’s hub id or folder.
    model.name: "smolvlm-500m-sidewise"
    # Seconds for one answer. A server gets triple for the first, and after one that took over a third. (0.05 to 290)
    model.timeout: 60.0
    # The most threads for each embedded model. 0 is one for each core, up to 4. (0 to 256)
    model.threads: 0.0
    # Sets the defaults of the next five parameters. auto follows model.name. (auto, smolvlm, qwen2.5-vl, qwen3-vl, qwen3.5, gemma3, gemma4, lfm2.5-vl-3b, lfm2.5-vl-1.6b, lfm2.5-vl)
    model.profile: "auto"
    # What finds a name: the encoder, the model’s boxes, or a detector. (auto, embedding, boxes, detections)
    model.locator: "auto"
    # How the model is asked for a side. auto follows what it was fine-tuned on. (auto, parts, left-right, from-base)
    model.side_question: "auto"
    # The order and scale of the model’s box coordinates. (auto, xyxy_1000, yxyx_1000, xyxy_1, yxyx_1, xyxy_pixels)
    model.box_format: "auto"
    # The root of the sent picture’s area, in pixels, at least 32. 0 follows the profile. (0 to 4096)
    model.picture_size: 0.0
    # Its sides are multiples of this many pixels. 0 follows the profile. (0 to 256)
    model.picture_grid: 0.0
    # A SigLIP or SigLIP 2: a hub id or a folder.
    model.encoder: "google/siglip-base-patch16-224"
    # A folder for each question, picture and reply.
    model.record: ""
    # A folder of saved replies, in place of the model.
    model.replies: ""
    # For class numbers: coco (YOLO’s 80), coco91, or the names from 0 on, with commas.
    detections.classes: ""
    # The detector’s picture, such as 640x640. Empty means the colour image.
    detections.size: ""
    # How the image got that size. pad and crop are centred; pad-end pads the right or the bottom. (stretch, pad, pad-end, crop)
    detections.resize: "stretch"
    # What decides the side. checked uses depth if that is clear, otherwise the model. (checked, model, geometry)
    side.source: "checked"
    # Standing rules, such as "pass people on the right; keep left".
    side.rules: ""
    # Turn and drive to look for a thing that is not in view.
    search.enabled: false
    # The rate of ~/goal, in hertz. (0.1 to 200)
    goal.rate: 20.0
    # Metres within which a goal is reached, at least 0.001. 0 means 0.3 (arm: 0.02). (0 to 5)
    goal.tolerance: 0.0
    # Metres of change before ~/fixed_goal is sent again. 0 means half of goal.tolerance. (0 to 5)
    goal.min_change: 0.0
    # advise closes the other side for Nav2’s own plan. drive also sends the goal. (off, advise, drive)
    nav2.mode: "off"
    # Keep the tracks, and a wall on the other side, in MoveIt’s planning scene.
    moveit.scene: false
    # Ranges come from a depth image, a LaserScan, a PointCloud2, or where things meet the floor. none gives only sides. (sensor, scan, points, floor, none)
    depth.source: "sensor"
    # With a lidar as depth.source, add the depth image once that is published.
    depth.if_published: false
    # A lidar beside the depth camera. (none, scan, points)
    lidar.source: "none"
    # Names with x, y and perhaps degrees in frames.map, as in "kitchen: 4, 2.5; dock: 0, 0, 180".
    map.places: ""
    # Metres beyond which depth is ignored. (0.1 to 50)
    depth.max_range: 8.0
    # Metres per unit of a 16-bit depth image. (0.00001 to 0.1)
    depth.unit: 0.001
    # Seconds after which a frame or TF is stale, and the goal withdrawn. (0.05 to 600)
    input.timeout: 2.0
    # The most seconds between the stamps of colour and depth. (0 to 2)
    input.max_skew: 0.05
    # Whether images have lens distortion. With auto, a topic whose name contains "rect" has none. (auto, raw, rectified)
    input.lens: "auto"
    # The colour camera’s horizontal angle in degrees, at least 5, in place of its calibration. 0 uses the calibration. (0 to 160)
    input.field_of_view: 0.0
    # Seconds for which a still thing is remembered out of view. (1 to 3600)
    memory.duration: 30.0
    # Seconds for which a mover is taken to go on out of view. (0.1 to 60)
    memory.coast: 5.0
    # Let the idle encoder label each new view, to find things later.
    memory.labels: true
    # A sentence in place of the fields, such as "go to the sofa".
    task.instruction: ""
    # What to go to: a description, or a track id such as id:7.
    task.target: ""
    # What to pass, or to go to a side of.
    task.obstacle: ""
    # left, right, front, behind or above.
    task.side: ""
    # Whose side is meant: robot (the default), camera, or a TF frame.
    task.viewpoint: ""
    # Pass on the side away from this object.
    task.avoid: ""
    # Free text from which the model chooses a side.
    task.hint: ""
    # Metres from the robot’s edge to the object’s surface. 0 means 0.2 (arm: 0.05). (0 to 100)
    task.standoff: 0.0
    # Where to go, after the obstacle if there is one: X,Y,FRAME or X,Y,Z,FRAME.
    task.destination: ""
