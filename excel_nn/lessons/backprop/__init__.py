"""Backpropagation: one step as a picture, each gradient checked, and then step after step until XOR is learned."""
