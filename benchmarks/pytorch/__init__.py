"""The paper's recipe in PyTorch: as it is usually written, and as fast as we could make it."""
