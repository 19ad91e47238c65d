# `mouvance suite`: the settings of train.yaml, which apply to every treebank, and these.
defaults:
  - train
  - _self_
  - override data: ud

output_dir: outputs/suite  # Has a run for each treebank and each combination of settings.
task:
  _target_: mouvance.eval.suite.task.TreebankSuite
  split: test  # dev never opens the test files.
  treebanks: null  # The names of the treebanks to run. null is all of them.
  directory: null  # A directory of your own UD treebanks, instead of the named ones.
