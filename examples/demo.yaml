# A short fine-tuning of the starter model, sufficient for the synthetic town.
ensemble_training: {epochs: 2, steps_per_epoch: 40, crop_px: 64}
screen_training: {epochs: 2, steps_per_epoch: 60, learning_rate: 2.0e-3}
