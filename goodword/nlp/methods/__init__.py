"""Serving the published methods, with only numpy, tokenizers and ONNX Runtime, as Triton has no more."""
