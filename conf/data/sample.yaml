defaults:
  - tsv
  - _self_

_target_: mouvance.training.recipes.old_finnish.corpus.Sample
name: sample
licence: MIT
credit: the small embedded sample of Old Literary Finnish, model-labelled; choose another with data=
time_limit: "00:00:02:00"  # DD:HH:MM:SS
letters_only: true
ignore_case: true
