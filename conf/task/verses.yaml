# @package _global_
defaults:
  - override /data: skvr

task:
  _target_: mouvance.eval.verses.task.VersesTask
  gold: null  # A directory in the layout of the verse paper's gold standard. null uses the paper's.
  tuning_sample: jukka  # The sample on which thresholds were chosen. The main scores exclude it.
  # The grid of the paper's Table 4. task.dims=[] skips that table.
  dims: [100, 200, 300]
  alphas: [0.6, 0.7, 0.75, 0.8, 0.85, 0.9]
  runs: 10  # The number of clusterings, each with its own seed.
  count_occurrences: true  # In Table 4, weight each verse's vote by its number of occurrences.
  methods: [paper, rules, learned]  # Any values of `mouvance cluster --method`.
  # Methods that are too slow to encode a corpus on a CPU. They only score the labelled pairs.
  pair_methods: ["sentence-transformers:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]
  # Search settings, as in `mouvance neighbours`.
  n: 2
  weighting: plain
  k: 1000
  backend: auto
