// What the test programs share. Define REAL as 32 or 64 before including it.
#include <dvs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "real.h"

static dvs_error error;

#define EXPECT(condition)                                                                        \
  do {                                                                                           \
    if (!(condition)) {                                                                          \
      printf("%s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, error.message ? error.message : ""); \
      exit(1);                                                                                   \
    }                                                                                            \
  } while (0)
#define OK(function, ...) EXPECT(function(__VA_ARGS__, &error) == DVS_STATUS_OK)
#define FAILS(kind, field, function, ...)                                                \
  EXPECT(function(__VA_ARGS__, &error) == DVS_STATUS_##kind && error.status == DVS_STATUS_##kind && \
         strstr(error.message, field))
#define NEAR(a, b, tolerance) EXPECT((a) - (b) <= (tolerance) && (b) - (a) <= (tolerance))

// A heap block of the exact size, so that valgrind and the sanitizer see any access past it.
#define NEW(type, count) ((type *)calloc(count, sizeof(type)))

static inline dvs_options with_noise(double g) {
  dvs_options options;
  OK(dvs_options_init, &options, sizeof options);
  options.process_x.low = options.process_x.high = g;
  options.process_adj = options.process_x;
  return options;
}

// f = -z. `user` is null, or counts the calls that are left before it stops the run.
static inline int32_t decay(const F(dvs_request) * request, void *user) {
  size_t rows = request->graphs * request->nodes;
  for (size_t k = 0; k < rows * request->features; k++) request->out_x[k] = -request->x[k];
  for (size_t k = 0; request->out_adj && k < rows * request->nodes; k++)
    request->out_adj[k] = -request->adj[k];
  return user && --*(int *)user < 0;
}
