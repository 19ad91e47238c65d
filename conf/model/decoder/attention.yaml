name: attention  # The lemmatizer paper's LSTM, with input feeding and beam search.
