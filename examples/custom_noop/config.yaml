model: model.tflite
target: apollo510_evb
output: out/custom_noop
