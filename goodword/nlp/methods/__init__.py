"""A method's folder as a model. It needs only numpy, tokenizers and ONNX Runtime, as Triton has no more."""
