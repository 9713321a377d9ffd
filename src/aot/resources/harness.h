/* Between the program that runs a module, the platform under it, and opwright, which reads its
   records. A record is three uint32_t (kind, index, size) and then that many bytes. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stddef.h>
#include <stdint.h>

enum harness_kind {
  HARNESS_SAMPLE,         /* that sample starts */
  HARNESS_OUTPUT,         /* that output's elements */
  HARNESS_TAP,            /* that tap's elements */
  HARNESS_INIT_FAILED,    /* with that status */
  HARNESS_RUN_FAILED,     /* with that status */
  HARNESS_UNDERRUN,       /* of that arena */
  HARNESS_OVERRUN,        /* of that arena */
  HARNESS_FAULT,          /* in that operator; on a board, with a harness_fault */
  HARNESS_COST,           /* a harness_cost; the index is 1 for a run and 0 for an init */
  HARNESS_OPERATOR_TICKS, /* a uint64_t for each */
  HARNESS_DONE            /* the index is the size of the context */
};

struct harness_cost {
  uint32_t ticks;
  uint32_t stack_bytes;
};

struct harness_fault {
  uint32_t instruction;
  uint32_t status; /* CFSR */
  uint32_t address;
};

#ifndef __cplusplus
extern volatile uint32_t harness_operator; /* UINT32_MAX where it is not known */
void harness_record(uint32_t kind, uint32_t index, const void* data, size_t size);
void harness_main(void);

void harness_rewind(void);
void harness_read(void* data, size_t size);
void harness_write(const void* data, size_t size);
uint32_t harness_ticks(void);
int32_t harness_measure(int32_t (*function)(void), struct harness_cost* cost);
#endif

#endif
