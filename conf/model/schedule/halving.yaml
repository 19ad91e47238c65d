# The lemmatizer paper's schedule.
_target_: mouvance.training.schedules.Halving
halve_from: 50000  # The first step at half the rate.
halve_every: 10000  # The number of steps between further halvings.
decay_fraction: 0.0
