// Threads split the sample indices. Usage: openmp FILE, which gets all X and then all A.
#include "sample_range.h"

enum { COUNT = 96, CHUNK = 32 };

int main(int argc, char **argv) {
  static float x[COUNT * N * D], adj[COUNT * N * N];
#pragma omp parallel for schedule(dynamic)
  for (int first = 0; first < COUNT; first += CHUNK)
    sample_range(first, CHUNK, x + first * N * D, adj + first * N * N);

  FILE *file = argc == 2 ? fopen(argv[1], "wb") : NULL;
  return !(file && fwrite(x, sizeof x, 1, file) && fwrite(adj, sizeof adj, 1, file) && !fclose(file));
}
