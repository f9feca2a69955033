"""Random well-defined kernels, for tools/differential."""
