/**:
  ros__parameters:
    depth.source: scan
    side.rules: pass people on the right
    search.enabled: true
    task.instruction: go to the red box, passing left of the blue box
