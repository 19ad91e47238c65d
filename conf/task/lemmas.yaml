_target_: mouvance.eval.lemmas.task.LemmaEvaluation
# Model, run or sweep directories, or names of released models. [] selects the models trained into
# output_dir, or else those of the most recent training run. null evaluates no model.
models: []
# dev or test. dev never opens the test files. null is test, unless the corpus has no test text or
# the models are several trials of a hyperparameter search.
split: null
# Other programs' output for the test text, as CoNLL-U or a table: [FILE, …] or {NAME: FILE, …}.
predictions: null
network_alone: false  # Also score each model without its reranker and lexicon.
omorfi: false  # Add modern Omorfi as a baseline. Requires the omorfi extra.
hfst: null  # An HFST analyser file to add as a baseline, such as Historical Omorfi's.
errors: 15  # The number of most frequent errors to list for each system.
