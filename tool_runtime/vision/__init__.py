"""What several tools share: prompts, findings, detections and tracks."""
