name: transformer
heads: 4  # model.hidden must be a multiple of this.
feedforward: 256  # The size of each layer's feed-forward block.
kernel_size: 5  # Of the convolution that encodes relative positions.
