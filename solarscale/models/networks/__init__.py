"""The torch modules of a model: the screen and the ensemble."""
