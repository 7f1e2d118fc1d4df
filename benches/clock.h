// What the C benchmarks share.
#include <math.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

// Prints a name, and the nanoseconds of the best of five runs of `work` over `count`.
#define TIME(count, work, ...)                        \
  do {                                                \
    double best = INFINITY;                           \
    for (int run = 0; run < 5; run++) {               \
      double start = now();                           \
      work;                                           \
      best = fmin(best, now() - start);               \
    }                                                 \
    printf(__VA_ARGS__);                              \
    printf(" %g\n", best / (count));                  \
  } while (0)
