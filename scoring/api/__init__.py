"""The Python API on pandas frames. Import its names from `scoring`."""
