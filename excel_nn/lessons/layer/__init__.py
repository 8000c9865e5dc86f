"""Layers of sigmoid neurons: multiply, add, squash."""
