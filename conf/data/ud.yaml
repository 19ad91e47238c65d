# Any Universal Dependencies treebank, scored by UD's rules: data=ud data.treebank=DIRECTORY
defaults:
  - tsv
  - _self_

_target_: mouvance.data.datasets.shared_tasks.Treebank
name: ud
treebank: null  # A directory or glob pattern. Alternatively, set train, dev and test.
