"""The `train` command: sampling, augmentation, the training loop, and calibration."""
