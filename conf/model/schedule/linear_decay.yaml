_target_: mouvance.training.schedules.LinearDecay
decay_fraction: 0.6  # The rate falls linearly to nearly 0 during this last fraction of training.
