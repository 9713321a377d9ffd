# find_package(tikicpulib): the run mode cpu. It defines tikicpulib::<SoC>.
get_filename_component(_opwright_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_opwright_here}/../../../../cmake/stand_in.cmake")
include(GNUInstallDirs)

set(_opwright_socs
    ${SOC_VERSION} ${ASCEND_PRODUCT_TYPE} ascend910 ascend310p ascend910B1 ascend310B1 Ascend910A
    Ascend910B Ascend910ProA Ascend910ProB Ascend910PremiumA Ascend310P1 Ascend310P3 Ascend310B1
    Ascend310B2 Ascend310B3 Ascend310B4 Ascend910B1 Ascend910B2 Ascend910B2C Ascend910B3 Ascend910B4
    Ascend910B4-1 Ascend910_9362 Ascend910_9363 Ascend910_9372 Ascend910_9381 Ascend910_9382
    Ascend910_9391 Ascend910_9392)
foreach(_opwright_soc IN LISTS _opwright_socs)
  if(NOT TARGET tikicpulib::${_opwright_soc})
    add_library(tikicpulib::${_opwright_soc} INTERFACE IMPORTED GLOBAL)
    set_target_properties(
      tikicpulib::${_opwright_soc}
      PROPERTIES INTERFACE_LINK_LIBRARIES opwright_stand_in
                 INTERFACE_COMPILE_FEATURES cxx_std_17
                 INTERFACE_COMPILE_OPTIONS "-fno-strict-aliasing;-fno-optimize-sibling-calls"
                 INTERFACE_COMPILE_DEFINITIONS
                 "ASCENDC_CPU_DEBUG=1;__CCE_KT_TEST__=1;OPWRIGHT_BUILT_FOR=\"${_opwright_soc}\"")
  endif()
endforeach()
