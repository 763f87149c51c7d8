"""Cost models for acquiring imagery and for scanning it."""
