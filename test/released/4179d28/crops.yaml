/**:
  ros__parameters:
    model.locator: crops
