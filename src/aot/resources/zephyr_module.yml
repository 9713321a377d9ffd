name: "@prefix@_model"
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
