"""A model as an ONNX graph or as C source. docs/export.md describes both."""
