name: ctc  # CTC alone.
