/* The harness on a Cortex-M under QEMU: start-up, faults, and files through semihosting. */
#include "harness.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define COUNTER REGISTER(@counter@u)
#define CPACR REGISTER(0xE000ED88u)
#define CFSR REGISTER(0xE000ED28u)
#define BFAR REGISTER(0xE000ED38u)
#define STACK_PAINT 0x7E57AC4Du

enum { OPEN = 0x01, WRITE = 0x05, READ = 0x06, SEEK = 0x0A, EXIT = 0x18 };
enum { FOR_READING = 1, FOR_WRITING = 5, APPLICATION_EXIT = 0x20026 };

extern uint32_t harness_stack_limit[], harness_stack_top[];
void harness_reset(void);
void harness_report_fault(const uint32_t *frame);

static const char harness_samples_path[] = {@samples_path@0};
static const char harness_records_path[] = {@records_path@0};
static uint32_t samples, records;

static uint32_t semihost(uint32_t operation, uintptr_t argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static uint32_t file_call(uint32_t operation, uintptr_t first, uintptr_t second, uintptr_t third) {
  const uintptr_t block[3] = {first, second, third};
  return semihost(operation, (uintptr_t)block);
}

void harness_rewind(void) { file_call(SEEK, samples, 0, 0); }

void harness_read(void *data, size_t size) {
  if (size != 0) file_call(READ, samples, (uintptr_t)data, size);
}

void harness_write(const void *data, size_t size) {
  if (size != 0) file_call(WRITE, records, (uintptr_t)data, size);
}

uint32_t harness_ticks(void) { return COUNTER; }

int32_t harness_measure(int32_t (*function)(void), struct harness_cost *cost) {
  volatile uint32_t *word;
  uint32_t *top;
  uint32_t start;
  int32_t status;
  __asm__ volatile("mov %0, sp" : "=r"(top) : : "memory");
  for (word = harness_stack_limit; word != top; ++word) *word = STACK_PAINT;
  start = COUNTER;
  status = function();
  cost->ticks = COUNTER - start;
  for (word = harness_stack_limit; word != top && *word == STACK_PAINT;) ++word;
  cost->stack_bytes = (uint32_t)((uintptr_t)top - (uintptr_t)word);
  return status;
}

__attribute__((used)) void harness_report_fault(const uint32_t *frame) {
  const int is_stacked = frame >= harness_stack_limit && frame < harness_stack_top;
  struct harness_fault fault;
  fault.instruction = is_stacked ? frame[6] : 0;
  fault.status = CFSR;
  fault.address = BFAR;
  harness_record(HARNESS_FAULT, harness_operator, &fault, sizeof fault);
  semihost(EXIT, APPLICATION_EXIT);
}

/* It leaves the stack that faulted, which may have overflowed, for the bytes above it. */
__attribute__((naked)) static void on_fault(void) {
  __asm__ volatile(
      "mov r0, sp\n"
      "ldr r1, =harness_fault_stack_top\n"
      "mov sp, r1\n"
      "b harness_report_fault\n"
      ".ltorg");
}

/* QEMU loads the data in place, and its RAM starts as zeros. */
void harness_reset(void) {
  CPACR |= 0xFu << 20; /* floating point and Helium */
  __asm__ volatile("dsb\nisb" : : : "memory");
  samples = file_call(OPEN, (uintptr_t)harness_samples_path, FOR_READING,
                      sizeof harness_samples_path - 1);
  records = file_call(OPEN, (uintptr_t)harness_records_path, FOR_WRITING,
                      sizeof harness_records_path - 1);
  harness_main();
  semihost(EXIT, APPLICATION_EXIT);
}

/* The other faults are not enabled, so each arrives as a hard fault. */
__attribute__((section(".vectors"), used)) static const struct {
  uint32_t *stack;
  void (*handlers[3])(void);
} vectors = {harness_stack_top, {harness_reset, on_fault, on_fault}};
