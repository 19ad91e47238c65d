# @package _global_
# Tune a lemmatizer's network with Optuna (the tuning extra): mouvance train -m search=network
# A value on the command line fixes that setting, and a range replaces or adds one.
defaults:
  - override /hydra/sweeper: optuna

hydra:
  sweeper:
    n_trials: 30
    sampler:
      seed: 0
    params:
      model.optimiser.learning_rate: tag(log, interval(0.001, 0.03))
      model.optimiser.weight_decay: tag(log, interval(0.01, 0.5))
      model.dropout: interval(0.0, 0.5)
      model.hidden: choice(128, 192, 256)
      model.augmentation: interval(0.0, 0.6)
      model.frequency_power: interval(0.0, 0.6)
