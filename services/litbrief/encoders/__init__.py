"""Small models on ONNX Runtime, so that the base install needs no torch."""
