"""The service: a door process that owns the pins, and a vision process that owns the camera."""
