"""One file a tool. The registry lists them without loading a model."""
