"""From a roster to hand-outs, and from hand-ins to a gradebook."""
