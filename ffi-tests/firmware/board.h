// Prints "name value": by semihosting on the board, and with stdio elsewhere.
#include <stdint.h>

#ifdef __ARM_ARCH_7EM__
void report(const char *name, uint32_t value);
#else
#include <stdio.h>
static void report(const char *name, uint32_t value) { printf("%s %lu\n", name, (unsigned long)value); }
#endif
