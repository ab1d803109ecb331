"""YOLO mode, one step per event."""
