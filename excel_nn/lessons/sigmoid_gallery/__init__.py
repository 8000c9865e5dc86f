"""Five targets, each fitted by trial and by least squares, and the dip again with two sigmoids."""
