/* Written by opwright. Runs the self-test, and exits with 0 if it passes. */
#include <stdio.h>

#include "@prefix@_self_test.h"

/* C99 cannot align an array, so the arena has room to move up. */
static uint8_t memory[@PREFIX@_MODEL_ARENA_BYTES + 15];

int main(void) {
  uint8_t *const arena = memory + (16 - (uintptr_t)memory % 16) % 16;
  @prefix@_model_context_t ctx;
  @prefix@_self_test_failure_t failure;
  printf("Expected values: %s\n", @PREFIX@_SELF_TEST_SOURCE);
  if (@prefix@_model_init(&ctx, arena, @PREFIX@_MODEL_ARENA_BYTES) != 0) {
    puts("FAILED: the model could not be initialised");
  } else if (@prefix@_self_test(&ctx, &failure) == 0) {
    puts("PASSED");
    return 0;
  } else if (failure.output < 0) {
    printf("FAILED: the run of sample %ld returned an error\n", (long)failure.sample);
  } else {
    printf("FAILED: sample %ld, output %ld, element %lu\n", (long)failure.sample,
           (long)failure.output, (unsigned long)failure.element);
  }
  return 1;
}
