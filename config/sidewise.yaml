# Every parameter, at its default. Copy this file and pass it as params_file.
/**:
  ros__parameters:
    # Configure and activate the node at start-up.
    autostart: true
    # Goals are given in this frame. Use auto for a camera with no robot.
    frames.base: "base_link"
    # Objects are tracked in this frame, which must not jump. Empty means odom, or the base frame for an arm.
    frames.fixed: ""
    # Routes are given in this frame if TF has it, otherwise in the fixed frame.
    frames.map: "map"
    # The colour camera’s optical frame (z forward, x right, y down), if its images name another. Empty means the images’ own frame id.
    frames.camera: ""
    # The frame where an arm’s route starts and its progress is measured. If empty, the base is used and the status is never reached.
    frames.tool: ""
    # The link that MoveIt Servo moves, if it is not frames.tool. ~/goal is then the pose of this link that puts the tool at the goal.
    frames.servo: ""
    # Goals are poses on the floor (mobile), or poses for a tool (arm). (mobile, arm)
    robot.kind: "mobile"
    # The robot’s radius in metres, at least 0.05, or 0.005 for an arm. 0 means 0.25, or 0.05 for an arm. (0 to 5)
    robot.radius: 0.0
    # A mobile robot’s outline as Nav2 writes it, such as "[[0.4, 0.2], [0.4, -0.2], [-0.3, -0.2], [-0.3, 0.2]]". It takes the place of robot.radius.
    robot.footprint: ""
    # The robot’s height in metres, at least 0.05 for a mobile robot, which passes under anything higher. (0.01 to 10)
    robot.height: 1.5
    # The robot’s speed in metres per second, used to predict whether it can avoid a moving object. (0.01 to 5)
    robot.speed: 0.3
    # The highest sill or step that the robot drives over, in metres. With 0, it avoids all that its sensor can tell from the floor. (0 to 0.5)
    robot.step_height: 0.0
    # The steepest ramp that the robot drives on, in degrees. (0 to 30)
    robot.max_slope: 6.0
    # The model server’s address. If it is empty and the model is not embedded, Ollama is used at OLLAMA_HOST or its default port, or is started if none answers. Another machine can be named only at start-up.
    model.url: ""
    # Where the model runs: in sidewise (embedded), or in a server with that API. auto is embedded for a SmolVLM if neither model.url nor OLLAMA_HOST is set, and otherwise ollama. An API key is read from SIDEWISE_API_KEY. (auto, embedded, ollama, chat-completions)
    model.api: "auto"
    # The name of a vision model on the server, or a SmolVLM’s hub id or folder. For a server, the default means smolvlm-500m-instruct.
    model.name: "smolvlm-500m-sidewise"
    # Seconds to wait for one answer. For a server it is tripled for the first question, and after an answer that took over a third of this time. (0.05 to 290)
    model.timeout: 60.0
    # The most threads that the encoder and the embedded model each compute with. 0 is one for each core, up to 4. (0 to 256)
    model.threads: 0.0
    # The model’s family, which sets the defaults of the next five parameters. auto chooses it from model.name. (auto, smolvlm, qwen2.5-vl, qwen3-vl, qwen3.5, gemma3, gemma4, lfm2.5-vl-3b, lfm2.5-vl-1.6b, lfm2.5-vl)
    model.profile: "auto"
    # What finds a named object: the encoder (embedding), the model (boxes), or a detector’s topic (detections). (auto, embedding, boxes, detections)
    model.locator: "auto"
    # How the model is asked for a side: what is in each part of the picture (parts), left or right in the picture (left-right), or as the robot sees it (from-base), for a model fine-tuned with the camera’s pose. auto follows what the model was fine-tuned on. (auto, parts, left-right, from-base)
    model.side_question: "auto"
    # The order and the scale of the coordinates in the model’s bounding boxes. (auto, xyxy_1000, yxyx_1000, xyxy_1, yxyx_1, xyxy_pixels)
    model.box_format: "auto"
    # The size of the picture sent to the model, in pixels: the side of a square with the same area, at least 32. 0 uses the profile’s value. (0 to 4096)
    model.picture_size: 0.0
    # The picture’s width and height are multiples of this number of pixels. 0 uses the profile’s value. (0 to 256)
    model.picture_grid: 0.0
    # The SigLIP or SigLIP 2 model for the embedding locator: a Hugging Face id, or the folder of a checkpoint.
    model.encoder: "google/siglip-base-patch16-224"
    # A folder in which to save each question, picture and reply.
    model.record: ""
    # A folder of saved replies, to use in place of the model. If it is model.record too, the model is asked for what is missing, and that is added.
    model.replies: ""
    # For a detector that sends class numbers: coco (YOLO’s 80), coco91, or its names from 0 on, with commas.
    detections.classes: ""
    # The picture that the detector’s boxes are in, such as 640x640. Empty means the colour image.
    detections.size: ""
    # How the image got that size. pad and crop are centred; pad-end pads the right or the bottom. (stretch, pad, pad-end, crop)
    detections.resize: "stretch"
    # What decides the side. checked uses depth when it gives a clear answer, otherwise the model. (checked, model, geometry)
    side.source: "checked"
    # Standing rules for a side that the task leaves open, such as "pass people on the right; keep left".
    side.rules: ""
    # Look for a thing that is not in view, by turning on the spot, passing the named obstacle, and going nearer to an unsure target.
    search.enabled: false
    # How often ~/goal is published, in hertz. (0.1 to 200)
    goal.rate: 20.0
    # The goal is reached within this distance, in metres, at least 0.001. 0 means 0.3, or 0.02 for an arm. (0 to 5)
    goal.tolerance: 0.0
    # Metres that the pose must move before ~/fixed_goal is sent again. 0 means half of goal.tolerance. (0 to 5)
    goal.min_change: 0.0
    # advise reads Nav2’s own plan and only closes the other side, with ~/keepout. drive also sends Nav2 the task’s goal. (off, advise, drive)
    nav2.mode: "off"
    # Keep the tracked objects, and a wall on the other side, in MoveIt’s planning scene.
    moveit.scene: false
    # Where ranges come from: a depth image (sensor), a LaserScan (scan), a PointCloud2 (points), or where things meet the floor (floor). none gives only sides. (sensor, scan, points, floor, none)
    depth.source: "sensor"
    # With a lidar as depth.source, the node takes the depth image once that is published, and keeps the lidar beside it.
    depth.if_published: false
    # A lidar beside the depth camera: a LaserScan (scan), or a PointCloud2 (points). (none, scan, points)
    lidar.source: "none"
    # Places that a task can go to by name, in frames.map: NAME: X, Y and perhaps a heading in degrees, as in "kitchen: 4, 2.5; dock: 0, 0, 180".
    map.places: ""
    # Depth beyond this distance, in metres, is ignored. (0.1 to 50)
    depth.max_range: 8.0
    # Metres per unit of a 16-bit depth image. (0.00001 to 0.1)
    depth.unit: 0.001
    # Seconds after which a frame or TF is stale, and the goal is withdrawn. (0.05 to 600)
    input.timeout: 2.0
    # Seconds by which the stamps of colour and depth may differ. (0 to 2)
    input.max_skew: 0.05
    # Whether images still have lens distortion. auto treats a topic as rectified if its name contains "rect". (auto, raw, rectified)
    input.lens: "auto"
    # The colour camera’s horizontal field of view in degrees, at least 5, used in place of its calibration. With 0, the camera must have a calibration of its own. (0 to 160)
    input.field_of_view: 0.0
    # Seconds for which a stationary object is remembered after it leaves the view. (1 to 3600)
    memory.duration: 30.0
    # Seconds for which a moving object is assumed to keep moving after it leaves the view. (0.1 to 60)
    memory.coast: 5.0
    # Let the idle encoder look at each new view, to label objects and to find them later.
    memory.labels: true
    # A task as a sentence, in place of its fields, such as "go to the sofa, passing left of the chair".
    task.instruction: ""
    # What to go to: a description, or a track id such as id:7.
    task.target: ""
    # What to pass, or to go to a side of.
    task.obstacle: ""
    # left, right, front, behind or above.
    task.side: ""
    # The viewpoint that defines the side: robot (the default), camera, or a TF frame.
    task.viewpoint: ""
    # Pass on the side away from this object.
    task.avoid: ""
    # Free text from which the model chooses a side.
    task.hint: ""
    # Metres from the robot’s edge to the object’s surface. 0 means 0.2, or 0.05 for an arm. (0 to 100)
    task.standoff: 0.0
    # Where to go, after the obstacle if there is one: X,Y,FRAME or X,Y,Z,FRAME.
    task.destination: ""
