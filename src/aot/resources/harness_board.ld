/* It sets no limits: opwright measures the image, and says by how much it does not fit. */
ENTRY(harness_reset)

PHDRS {
  code PT_LOAD;
  data PT_LOAD;
}

SECTIONS {
  .text @code_origin@ : {
    KEEP(*(.vectors))
    EXCLUDE_FILE(*constants.o) *(.text .text.*)
    *(.glue_7 .glue_7t .vfp11_veneer .v4_bx)
  } :code
  .ARM.exidx : { *(.ARM.exidx*) } :code

  /* The stack comes first, so that it overflows into no data. */
  harness_stack_limit = @ram_origin@;
  harness_stack_top = harness_stack_limit + @stack_bytes@;
  harness_fault_stack_top = harness_stack_top + 1024;
  . = harness_fault_stack_top;
  .constants : { INPUT_SECTION_FLAGS(SHF_ALLOC) *constants.o(*) } :data
  .samples : { *(.rodata.harness_taps .rodata.harness_*_path) } :data
  .rodata : { *(.rodata .rodata.*) } :data
  .data : { *(.data .data.*) } :data
  .bss : { *(.bss .bss.* COMMON) } :data
  end = .;
}
