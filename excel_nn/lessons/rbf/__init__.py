"""The radial-basis (probabilistic) network: one neuron per sample, and no training."""
