// Samples graphs with DVS from a callback: the exact model of a mixture of three known graphs.
#include <math.h>

#include "check.h"

enum { COUNT = 6, N = 5, KINDS = 3 };
static const char *const NAMES[KINDS] = {"ring", "star", "path"};

static int has_edge(int kind, int i, int j) {  // for i < j
  return kind == 1 ? i == 0 : j == i + 1 || (kind == 0 && j - i == N - 1);
}

// Returns the expected clean graph, given the noisy one.
static int32_t expected_graph(const dvs_request_f64 *request, void *process) {
  for (size_t b = 0; b < request->graphs; b++) {
    const double *adj = request->adj + b * N * N;
    double *out = request->out_adj + b * N * N, distance[KINDS] = {0}, nearest = INFINITY;
    dvs_scales at;
    if (dvs_process_at(process, &request->s[b], 1, &at, NULL)) return 1;
    for (int k = 0; k < KINDS; k++) {
      for (int i = 0; i < N; i++)
        for (int j = i + 1; j < N; j++)
          distance[k] += pow((adj[i * N + j] - at.mean * has_edge(k, i, j)) / at.std, 2) / 2;
      nearest = fmin(nearest, distance[k]);
    }
    for (int i = 0; i < N; i++)
      for (int j = i + 1; j < N; j++) {
        double sum = 0, total = 0;
        for (int k = 0; k < KINDS; k++) {
          total += exp(nearest - distance[k]);
          sum += exp(nearest - distance[k]) * has_edge(k, i, j);
        }
        out[i * N + j] = sum / total;
      }
  }
  return 0;
}

int main(void) {
  dvs_options options;
  CHECK(dvs_options_init, &options, sizeof options);
  options.process_adj =
      (dvs_process){.kind = DVS_KIND_VP, .prediction = DVS_PREDICTION_CLEAN, .low = 0.1, .high = 20};

  static char workspace[DVS_WORKSPACE_BOUND(double, COUNT, N, 0, 1)];
  double adj[COUNT * N * N], cut = 0.5;
  uint8_t edges[COUNT][N][N];
  dvs_progress progress[COUNT];
  dvs_batch batch = {.graphs = COUNT, .nodes = N};
  dvs_arrays_f64 arrays = {.adj = adj};
  CHECK(dvs_prior_f64, &options, &batch, NULL, adj);
  CHECK(dvs_solve_f64, &options, &batch, &arrays, expected_graph, &options.process_adj, progress,
        workspace, sizeof workspace);
  CHECK(dvs_decode_edges_f64, &batch, adj, DVS_EDGE_RULE_LEVELS, &cut, 1, (uint8_t *)edges);

  for (int b = 0; b < COUNT; b++) {
    int kind = edges[b][0][2] ? 1 : edges[b][0][N - 1] ? 0 : 2;
    printf("graph %d, %u steps, a %s:", b, (unsigned)progress[b].steps, NAMES[kind]);
    for (int i = 0; i < N; i++)
      for (int j = i + 1; j < N; j++) {
        if (edges[b][i][j] != has_edge(kind, i, j)) return 1;
        if (edges[b][i][j]) printf(" %d-%d", i, j);
      }
    printf("\n");
  }
  return 0;
}
