"""One network and one task, trained three ways: by gradient, by random search, and by a genetic algorithm."""
