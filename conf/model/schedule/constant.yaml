_target_: mouvance.training.schedules.LinearDecay
decay_fraction: 0.0
