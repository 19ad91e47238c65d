defaults:
  - encoder: bilstm
  - decoder: hybrid
  - optimiser: muon
  - schedule: linear_decay
  - _self_

_target_: mouvance.training.lemmatizer.job.LemmatizerTraining

# A size or rate that is null follows the size of the training text; see docs/training.md.

# The network. Its encoder and decoder share these sizes.
chunk: ${chunk}
neighbour_letters: 3  # The number of letters that it reads from the nearer end of each other word.
embedding: 48
hidden: null
layers: 2
dropout: null
beam: 10
hybrid: true  # false replaces the hybrid decoder with the attention decoder.
joined: false  # true decodes all lemmas of a chunk as one string, as in the paper; implies hybrid=false.
normalizes: true  # Also learn normalized spellings, if the text has them and the decoder supports it.

# Initialization.
init: null  # The name or directory of a model to start from.
inherit: true  # true fine-tunes that whole model; false takes only the weights of its network.
all_checked: false  # In fine-tuning, also learn from the lemmas that the model already gives.
uniform_init: null  # Draw every initial weight uniformly from [-this, this].

# Sampling. An epoch has n ** frequency_power copies of a word that occurs n times.
batch_size: null
frequency_power: 0.2
min_epoch: 10000  # The minimum number of examples in an epoch.
max_epoch: 100000  # The maximum; null is no limit.
augmentation: null  # The probability of replacing a word's stem, and that of hiding its neighbours.

half_weights: true  # Store the weights in 16 bits.
lexicon: true  # Rerank the network's lemmas with the lexicon and the tagger; false uses the network alone.
settled_count: 1  # Skip the network for a form that occurs at least this often in the training text.
tagger:
  embedding: 96
  letter_filters: 128  # Of the convolution over a word's letters; 0 disables it.
  hidden: null
  layers: 2
  feedback: true  # Later layers are residual, and read the tags that the first predicts.
  dropout: null
  encoder: null  # A pretrained encoder whose frozen vectors are an extra input (transformers extra).
  scope: all  # homographs reads only the sentences with a form that has several lemmas, and gives no tags.
  passes: null  # Passes over the training text per epoch; 0 trains no tagger.
  max_tokens: 12000000  # The limit on tokens in all passes together.
  batch_tokens: 500
  learning_rate: null
  weight_decay: null
  augmentation: null  # The probability of replacing a word with another that has the same tags.
reranker:  # Its hidden layer, which Adam trains on the development text.
  hidden: 32
  steps: 80  # Full-batch steps; 0 leaves the reranker linear.
  learning_rate: 0.01
  weight_decay: 8.0  # Relative to the summed loss, so it dominates when there is little text.
