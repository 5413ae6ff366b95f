"""What a straight line misses: the steps behind `nonlinearity_test`."""
