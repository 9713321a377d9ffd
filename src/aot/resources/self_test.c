/* Written by opwright. */
#include "@prefix@_self_test.h"

#include <math.h>
#include <string.h>

#define SAMPLES @samples@

typedef struct {
  const void *values; /* of one sample after another; NULL if there are none */
  size_t count;       /* in each sample */
  size_t width;
  float tolerance; /* the absolute part; negative where elements must be equal */
} tensor_t;

@arrays@static const tensor_t inputs[] = {
@inputs@    {NULL, 0, 0, 0}};

static const tensor_t outputs[] = {
@outputs@    {NULL, 0, 0, 0}};

static const uint8_t *sample_of(const tensor_t *tensor, int32_t sample) {
  return (const uint8_t *)tensor->values + (size_t)sample * tensor->count * tensor->width;
}

static int agree(const tensor_t *tensor, const uint8_t *found, const uint8_t *expected) {
  float value, wanted;
  if (memcmp(found, expected, tensor->width) == 0) return 1;
  if (tensor->tolerance < 0) return 0;
  memcpy(&value, found, sizeof value);
  memcpy(&wanted, expected, sizeof wanted);
  if (!isfinite(wanted)) return isnan(wanted) && isnan(value);
  return fabsf(value - wanted) <= @relative@ * fabsf(wanted) + tensor->tolerance;
}

int32_t @prefix@_self_test(@prefix@_model_context_t *ctx, @prefix@_self_test_failure_t *failure) {
  @prefix@_self_test_failure_t unused;
  @prefix@_self_test_failure_t *const at = failure != NULL ? failure : &unused;
  int32_t i;
  for (at->sample = 0; at->sample < SAMPLES; ++at->sample) {
    for (i = 0; i < @PREFIX@_MODEL_INPUTS; ++i) {
      if (inputs[i].values == NULL) continue;
      memcpy(@prefix@_model_input(ctx, i), sample_of(&inputs[i], at->sample),
             inputs[i].count * inputs[i].width);
    }
    at->output = -1;
    at->element = 0;
    if (@prefix@_model_run(ctx) != 0) return 1;
    for (at->output = 0; at->output < @PREFIX@_MODEL_OUTPUTS; ++at->output) {
      const tensor_t *const tensor = &outputs[at->output];
      const uint8_t *const found = (const uint8_t *)@prefix@_model_output(ctx, at->output);
      for (at->element = 0; at->element < tensor->count; ++at->element) {
        const size_t offset = at->element * tensor->width;
        if (!agree(tensor, found + offset, sample_of(tensor, at->sample) + offset)) return 1;
      }
    }
  }
  return 0;
}
