/* Runs the module on each sample, and records what it gives. */
#include "harness.h"

#include <string.h>

#include "@prefix@_model.h"

#define SAMPLES @samples@u
#define CARRIES_STATE @carries_state@
#define ARENAS @PREFIX@_MODEL_ARENAS
#define TAPS @tap_count@u
#define GUARD_BYTES 256u
#define GUARD_VALUE 0xC3
#define SPAN(bytes) ((((size_t)(bytes) + 15u) & ~(size_t)15u) + 2u * GUARD_BYTES)

struct tap {
  int32_t operator_index;
  uint32_t arena, offset, bytes;
};

static const struct tap harness_taps[TAPS + 1] = {@taps@{-1, 0, 0, 0}};
static const size_t arena_bytes[ARENAS] = {@arena_bytes@};
static uint8_t memory[@arena_spans@] __attribute__((aligned(16)));
static void *arenas[ARENAS];
static @prefix@_model_context_t context;
static uint64_t operator_ticks[@PREFIX@_MODEL_OPERATORS + 1];
static uint32_t operator_start;
volatile uint32_t harness_operator;

void harness_record(uint32_t kind, uint32_t index, const void *data, size_t size) {
  const uint32_t header[3] = {kind, index, (uint32_t)size};
  harness_write(header, sizeof header);
  harness_write(data, size);
}

static int32_t init(void) { return @prefix@_model_@init@; }

static int32_t run(void) { return @prefix@_model_run(&context); }

static void observe(void *user, int32_t index, int32_t has_finished) {
  const struct tap *tap;
  (void)user;
  if (!has_finished) {
    harness_operator = (uint32_t)index;
    operator_start = harness_ticks();
    return;
  }
  operator_ticks[index] += harness_ticks() - operator_start;
  harness_operator = UINT32_MAX;
  for (tap = harness_taps; tap->operator_index >= 0; ++tap) {
    if (tap->operator_index != index) continue;
    harness_record(HARNESS_TAP, (uint32_t)(tap - harness_taps),
                   (const uint8_t *)arenas[tap->arena] + tap->offset, tap->bytes);
  }
}

/* A kernel that reads what nothing wrote gives other values with another pattern. */
static void fill_arenas(int pattern) {
  uint8_t *place = memory;
  uint32_t k;
  memset(memory, GUARD_VALUE, sizeof memory);
  for (k = 0; k < ARENAS; ++k) {
    arenas[k] = memset(place + GUARD_BYTES, pattern, arena_bytes[k]);
    place += SPAN(arena_bytes[k]);
  }
}

static void check_guard(uint32_t kind, uint32_t arena, const uint8_t *guard) {
  const uint8_t *const end = guard + GUARD_BYTES;
  while (guard != end && *guard == GUARD_VALUE) ++guard;
  if (guard != end) harness_record(kind, arena, NULL, 0);
}

static int succeeds(int32_t (*function)(void), uint32_t failure, int is_observed) {
  struct harness_cost cost;
  const int32_t status = harness_measure(function, &cost);
  uint32_t k;
  for (k = 0; k < ARENAS; ++k) {
    check_guard(HARNESS_UNDERRUN, k, (const uint8_t *)arenas[k] - GUARD_BYTES);
    check_guard(HARNESS_OVERRUN, k, (const uint8_t *)arenas[k] + arena_bytes[k]);
  }
  if (status != 0) harness_record(failure, (uint32_t)status, NULL, 0);
  if (!is_observed) harness_record(HARNESS_COST, function == run, &cost, sizeof cost);
  return status == 0;
}

static int run_samples(uint32_t count, int is_observed) {
  uint32_t sample;
  int32_t i;
  harness_rewind();
  for (sample = 0; sample < count; ++sample) {
    harness_record(HARNESS_SAMPLE, sample, NULL, 0);
    if (sample == 0 || !CARRIES_STATE) {
      fill_arenas(sample % 2 == (uint32_t)is_observed ? 0xFF : 0x5A);
      if (!succeeds(init, HARNESS_INIT_FAILED, is_observed)) return 0;
      if (is_observed) context.observer = observe;
    }
    for (i = 0; i < @PREFIX@_MODEL_INPUTS; ++i)
      harness_read(@prefix@_model_input(&context, i), @prefix@_model_input_bytes(i));
    if (!succeeds(run, HARNESS_RUN_FAILED, is_observed)) return 0;
    for (i = 0; i < @PREFIX@_MODEL_OUTPUTS; ++i) {
      harness_record(HARNESS_OUTPUT, (uint32_t)i, @prefix@_model_output(&context, i),
                     @prefix@_model_output_bytes(i));
    }
    if (is_observed && sample == 0)
      harness_record(HARNESS_OPERATOR_TICKS, 0, operator_ticks, sizeof operator_ticks);
  }
  return 1;
}

/* The observer sees taps and places faults, but adds instructions: the costs are taken without. */
void harness_main(void) {
  harness_operator = UINT32_MAX;
  if (run_samples(TAPS ? SAMPLES : 1, 1) && run_samples(TAPS ? 1 : SAMPLES, 0))
    harness_record(HARNESS_DONE, sizeof context, NULL, 0);
}
