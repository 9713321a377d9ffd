/* The harness as a process. Its arguments are the files of the samples and of the records. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

static FILE *samples;
static FILE *records;

void harness_rewind(void) { rewind(samples); }

void harness_read(void *data, size_t size) {
  if (size != 0 && fread(data, 1, size, samples) != size) exit(1);
}

void harness_write(const void *data, size_t size) {
  if (size != 0 && fwrite(data, 1, size, records) != size) exit(1);
}

uint32_t harness_ticks(void) { return 0; }

int32_t harness_measure(int32_t (*function)(void), struct harness_cost *cost) {
  cost->ticks = cost->stack_bytes = 0;
  return function();
}

static void record_fault(int number) {
  signal(number, SIG_DFL);
  harness_record(HARNESS_FAULT, harness_operator, NULL, 0);
  raise(number);
}

int main(int count, char **arguments) {
  if (count != 3) return 1;
  samples = fopen(arguments[1], "rb");
  records = fopen(arguments[2], "wb");
  if (samples == NULL || records == NULL) return 1;
  setvbuf(records, NULL, _IONBF, 0);
  signal(SIGSEGV, record_fault);
  signal(SIGFPE, record_fault);
  signal(SIGILL, record_fault);
  signal(SIGABRT, record_fault);
  harness_main();
  return 0;
}
