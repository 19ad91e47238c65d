name: hybrid  # CTC proposes lemmas, and an LSTM with attention rescores them.
