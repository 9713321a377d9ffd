model: model.tflite
target: host
output: out/running_quantile
verify: model.stream.npz

memories:
  tcm: {size: 1KB}
  retained: {size: 256, section: .retained}
placement:
  activations: tcm
  state: retained
