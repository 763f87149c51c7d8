"""Inference backends: torch on a CPU or GPU, and OpenVINO in int8 on a CPU."""
