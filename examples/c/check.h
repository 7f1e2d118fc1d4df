// The examples' one helper: CHECK(f, ...) calls a dvs function, and exits with its message.
#include <stdio.h>
#include <stdlib.h>

#include <dvs.h>

#define CHECK(function, ...)                                   \
  do {                                                         \
    dvs_error error;                                           \
    if (function(__VA_ARGS__, &error) != DVS_STATUS_OK) {      \
      fprintf(stderr, "%s: %s\n", #function, error.message);   \
      exit(1);                                                 \
    }                                                          \
  } while (0)
