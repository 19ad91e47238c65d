name: muon  # muon, adamw, sgd, or the import path of a torch.optim.Optimizer.
learning_rate: null  # Like the weight decay, it then follows the size of the training text.
weight_decay: null
warmup_steps: 50  # The rate rises linearly during these steps, whatever the schedule.
label_smoothing: 0.05  # The ctc decoder does not use it.
average: 0.0  # The decay of an exponential moving average of the weights; 0 disables it.
options: {}  # Further keyword arguments; for sgd, such as +model.optimiser.options.momentum=0.9
