"""Where the training loop runs: in this process, or data-parallel on Ray Train."""
