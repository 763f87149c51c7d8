"""Configuration, errors, storage and execution. Imports no other subpackage."""
