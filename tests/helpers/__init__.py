"""Generated imagery and an exact model, shared by the tests."""
