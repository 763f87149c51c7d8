"""The tolerances and the voting by which the detections of two years are aligned."""
