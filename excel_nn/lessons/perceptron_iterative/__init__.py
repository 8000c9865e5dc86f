"""The perceptron trained by hand, through circular formulas.

`w = w + Δw` runs once per iteration, and no application lets a workbook fix the number of those.
So each weight is a latch of two cells: clock 1 works out the next weight, and clock 0 takes it
over. Any number of iterations then makes exactly one step.
"""
