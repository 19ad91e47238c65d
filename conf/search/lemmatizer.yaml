# @package _global_
# Tune the network and the tagger: mouvance train -m search=lemmatizer
# The reranker is left out, because it is fitted on the text that scores the trials.
defaults:
  - network
  - _self_

hydra:
  sweeper:
    n_trials: 50
    params:
      model.tagger.learning_rate: tag(log, interval(0.003, 0.03))
      model.tagger.weight_decay: tag(log, interval(0.03, 1.0))
      model.tagger.dropout: interval(0.1, 0.6)
      model.tagger.augmentation: interval(0.0, 0.3)
