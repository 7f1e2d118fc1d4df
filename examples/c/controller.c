// A simulation code that owns its time loop and its integrator, and asks dvs only for step sizes.
#include <math.h>

#include "check.h"

int main(void) {
  dvs_options options;
  CHECK(dvs_options_init, &options, sizeof options);
  options.end = 5;

  // A particle rolls off the top of a double well. `scale` stands in for the noise g.
  const double scale = 0.01;
  double x = 0.05, previous_x = x, previous_f = 0, next;
  dvs_memory memory = {0};
  dvs_observation seen = {.s = options.start};
  for (;; seen.s = next) {
    double f = 4 * x * (1 - x * x);
    seen.changed = (f - previous_f) * (f - previous_f);
    seen.moved = (x - previous_x) * (x - previous_x);
    seen.variation[0] = seen.changed / (scale * scale);
    CHECK(dvs_controller_next, &options, &memory, &seen, &next);
    if (next == seen.s) break;
    previous_x = x, previous_f = f;
    x += f * (next - seen.s);
  }
  printf("x = %.6f after %u steps\n", x, (unsigned)memory.steps);
  return fabs(x - 1) > 1e-6;
}
