// Ranks split the sample indices and write one file. Usage: mpiexec -n 4 mpi FILE
#include <mpi.h>

#include "sample_range.h"

enum { COUNT = 96 };

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc != 2) MPI_Abort(MPI_COMM_WORLD, 2);

  static float x[COUNT * N * D], adj[COUNT * N * N];
  int first = COUNT * rank / ranks, count = COUNT * (rank + 1) / ranks - first;
  sample_range(first, count, x, adj);

  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_set_size(file, sizeof x + sizeof adj);
  MPI_File_write_at_all(file, first * N * D * sizeof *x, x, count * N * D, MPI_FLOAT,
                        MPI_STATUS_IGNORE);
  MPI_File_write_at_all(file, sizeof x + first * N * N * sizeof *adj, adj, count * N * N, MPI_FLOAT,
                        MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  return MPI_Finalize();
}
