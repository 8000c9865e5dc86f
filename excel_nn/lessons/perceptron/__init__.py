"""The perceptron, with its training unrolled one step a row."""
