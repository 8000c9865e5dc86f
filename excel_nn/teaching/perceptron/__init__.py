"""What the two perceptron lessons share."""
