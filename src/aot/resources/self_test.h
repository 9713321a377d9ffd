/* Written by opwright. Checks that the model gives the expected values on this chip. */
#ifndef @PREFIX@_SELF_TEST_H
#define @PREFIX@_SELF_TEST_H

#include "@prefix@_model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where the expected values come from. */
#define @PREFIX@_SELF_TEST_SOURCE @source@

typedef struct {
  int32_t sample;
  int32_t output; /* -1 if the run itself failed */
  size_t element;
} @prefix@_self_test_failure_t;

/* Takes a context that was just initialised. Returns 0 if it passes; else it fills `failure`, which
   may be NULL. A model with state must be initialised again afterwards. */
int32_t @prefix@_self_test(@prefix@_model_context_t *ctx, @prefix@_self_test_failure_t *failure);

#ifdef __cplusplus
}
#endif

#endif
