"""The step function beside the sigmoid, tanh and ReLU."""
