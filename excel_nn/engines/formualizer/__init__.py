"""formualizer, which calculates every build."""
