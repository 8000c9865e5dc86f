"""ONNX graphs as tensors of cells."""
