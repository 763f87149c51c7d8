"""Post-training int8 quantization for the OpenVINO backend."""
