"""One network and one task, trained three ways: by gradient, by random search, and by a genetic algorithm."""

from excel_nn.lessons.trainers.spec import Trainers

LESSON = Trainers
