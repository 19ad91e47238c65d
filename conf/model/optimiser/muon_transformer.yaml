# The default of model=transformer, with the rate at which it learned best on a small treebank.
defaults:
  - muon
  - _self_

learning_rate: 0.014
