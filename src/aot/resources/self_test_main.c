/* Written by opwright. Runs the self-test, and exits with 0 if it passes. */
#include <stdio.h>

#include "@prefix@_self_test.h"

#define ARENAS @arenas@

/* C99 cannot align an array, so each arena gets room to be moved up. */
static uint8_t memory[@arena_sum@ + 16 * ARENAS];

int main(void) {
  const size_t bytes[ARENAS] = {@arena_bytes@};
  void *arenas[ARENAS];
  uint8_t *place = memory;
  @prefix@_model_context_t ctx;
  @prefix@_self_test_failure_t failure;
  int k;
  for (k = 0; k < ARENAS; ++k) {
    place += (16 - (uintptr_t)place % 16) % 16;
    arenas[k] = place;
    place += bytes[k];
  }
  printf("Expected values: %s\n", @PREFIX@_SELF_TEST_SOURCE);
  if (@prefix@_model_@init@ != 0) {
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
