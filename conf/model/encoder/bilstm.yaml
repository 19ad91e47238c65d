name: bilstm  # A stacked bidirectional LSTM, with half of model.hidden in each direction.
