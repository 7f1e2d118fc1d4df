// No callback: the sampler says what to evaluate, and the caller keeps control.
#include <math.h>

#include "check.h"

int main(void) {
  dvs_options options;
  CHECK(dvs_options_init, &options, sizeof options);
  options.solver = DVS_SOLVER_HEUN;

  static char workspace[DVS_WORKSPACE_BOUND(double, 1, 1, 2, 0)];
  double x[2] = {1, 0};
  dvs_batch batch = {.graphs = 1, .nodes = 1, .features = 2, .edges = DVS_EDGES_ABSENT};
  dvs_arrays_f64 arrays = {.x = x};
  dvs_sampler_f64 *sampler;
  dvs_request_f64 request;
  int32_t running;
  CHECK(dvs_sampler_init_f64, &options, &batch, &arrays, workspace, sizeof workspace, &sampler);
  CHECK(dvs_sampler_request_f64, sampler, &request, &running);
  while (running) {
    double rotation[2] = {-x[1], x[0]};  // at time request.s[0]
    CHECK(dvs_sampler_advance_f64, sampler, rotation, NULL, &running);
  }
  printf("(%.5f, %.5f) at s = %g\n", x[0], x[1], request.s[0]);
  return fabs(x[0] - cos(1)) > 1e-4;
}
