// Times dvs from C, and its C peers, for REAL = 32 or 64. Each line is a name and nanoseconds.
#include <mkl_vsl.h>

#include "../ffi-tests/support.h"
#include "clock.h"

#if REAL == 32
#define gaussian vsRngGaussian
#else
#define gaussian vdRngGaussian
#endif

// Independent chains of fused multiply-adds, on the widest vectors.
static void fma_peak(void) {
#ifdef __AVX512F__
  typedef real vector __attribute__((vector_size(64)));
#else
  typedef real vector __attribute__((vector_size(32)));
#endif
  enum { CHAINS = 12, ROUNDS = 10000000 };
  static volatile real half = 0.5;
  vector sums[CHAINS], factor = (vector){0} + half;
  for (int k = 0; k < CHAINS; k++) sums[k] = factor * (real)k;
  TIME(2.0 * ROUNDS * CHAINS * sizeof factor / sizeof(real),
       for (int round = 0; round < ROUNDS; round++) _Pragma("GCC unroll 12")
         for (int k = 0; k < CHAINS; k++) sums[k] = sums[k] * factor + factor,
       "flop");
  for (int k = 0; k < CHAINS; k++) half += sums[k][0];
}

static VSLStreamStatePtr mkl;

static void draws(void) {
  enum { COUNT = 4096, CALLS = 2000 };
  static real buffer[COUNT];
  dvs_stream stream;
  OK(dvs_streams_init, 0, 0, 1, &stream);
  TIME(COUNT * CALLS, for (int k = 0; k < CALLS; k++) F(dvs_normal)(&stream, COUNT, buffer, NULL), "draw/dvs");
  const int methods[] = {VSL_RNG_METHOD_GAUSSIAN_ICDF, VSL_RNG_METHOD_GAUSSIAN_BOXMULLER2};
  for (int m = 0; m < 2; m++)
    TIME(COUNT * CALLS, for (int k = 0; k < CALLS; k++) gaussian(methods[m], mkl, COUNT, buffer, 0, 1), "draw/mkl%d", m);
}

// The model's own time is left out: this one leaves its output as it is, and counts down.
static int32_t no_model(const F(dvs_request) * request, void *left) {
  return request && (*(size_t *)left)-- == 0;
}

static real change(size_t count, const real *restrict f, real *restrict previous) {
  real sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t k = 0; k < count; k++) {
    sum += (f[k] - previous[k]) * (f[k] - previous[k]);
    previous[k] = f[k];
  }
  return sum;
}

// One DVS step as a C programmer would write it. Each graph's X is followed by its A.
static void plain_step(size_t graphs, size_t n, size_t d, real *restrict z, const real *restrict f,
                       real *restrict previous, real *restrict w, double *smoothed) {
  gaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, mkl, graphs * (n * d + n * (n - 1) / 2), w, 0, 1);
  for (size_t b = 0; b < graphs; b++) {
    double x = 0.2 * change(n * d, f, previous) / 0.25 + 0.8 * smoothed[b];
    double a = 0.2 * change(n * n, f + n * d, previous + n * d) / 0.25 + 0.8 * smoothed[b];
    real dt = fmin(fmax(1e-3 / sqrt(fmax(x, a) + 1e-12), 2e-4), 5e-3), scale = 0.5 * sqrt(dt);
    smoothed[b] = 0.2 * (x + a);
    for (size_t k = 0; k < n * d; k++) z[k] += f[k] * dt + scale * w[k];
    z += n * d, f += n * d, w += n * d;
    for (size_t i = 0; i < n; w += n - ++i)
      for (size_t j = i + 1; j < n; j++) z[i * n + j] += f[i * n + j] * dt + scale * w[j - i - 1];
    for (size_t strip = 0; strip < n; strip += 16)
      for (size_t j = strip + 1; j < n; j++)
        for (size_t i = strip; i < j && i < strip + 16; i++) z[j * n + i] = z[i * n + j];
    z += n * n, f += n * n, previous += n * d + n * n;
  }
}

static void steps(size_t graphs, size_t n, size_t d) {
  const size_t length = graphs * n * (d + n), count = (n > 4096 ? 10 : 40) + 20000000 / length;
  real *z = NEW(real, length), *f = NEW(real, length), *previous = NEW(real, length), *w = NEW(real, length);
  double *smoothed = NEW(double, graphs);
  for (size_t k = 0; k < length; k++) f[k] = k % 3;
  TIME(count * length, for (size_t k = 0; k < count; k++) plain_step(graphs, n, d, z, f, previous, w, smoothed), "step/c/%zu,%zu,%zu", graphs, n, d);

  memset(z, 0, length * sizeof *z);
  dvs_options options = with_noise(0.5);
  options.dt_base = 1e-3, options.end = 1e5, options.max_steps = -1, options.kappa_ref = 1;
  dvs_batch batch = {.graphs = graphs, .nodes = n, .features = d};
  F(dvs_arrays) arrays = {.x = z, .adj = z + graphs * n * d};
  F(dvs_sampler) * sampler;
  F(dvs_request) request;
  int32_t running;
  size_t size;
  OK(F(dvs_workspace_size), &options, &batch, &size);
  void *workspace = malloc(size);
  OK(F(dvs_sampler_init), &options, &batch, &arrays, workspace, size, &sampler);
  OK(F(dvs_sampler_request), sampler, &request, &running);
  memcpy(request.out_adj, f, graphs * n * n * sizeof *f);
  size_t left;
  TIME(count * length, (left = count, F(dvs_sampler_run)(sampler, no_model, NULL, &left, NULL)), "step/dvs/%zu,%zu,%zu", graphs, n, d);
  EXPECT(z[0] != 0 && left + 1 == 0);
  free(z), free(f), free(previous), free(w), free(smoothed), free(workspace);
}

int main(int argc, char **argv) {
  vslNewStream(&mkl, VSL_BRNG_SFMT19937, 1);
  fma_peak();
  draws();
  for (int k = 1; k + 2 < argc; k += 3) steps(atoi(argv[k]), atoi(argv[k + 1]), atoi(argv[k + 2]));
  return 0;
}
