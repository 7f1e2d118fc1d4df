// Start-up for a Cortex-M4F, as qemu's mps2-an386 has it. It runs main, and reports the stack and
// the instructions that main used.
#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define PAINT 0xdeadbeefu
// With -icount shift=0, qemu's SysTick counts once in this many instructions.
#define INSTRUCTIONS_A_TICK 40

extern uint32_t data_image[], data_start[], data_end[], bss_end[], stack_top[];
int main(void);

static volatile uint32_t wraps;

static void semihost(uint32_t operation, const void *argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void report(const char *name, uint32_t value) {
  char text[13], *at = text + sizeof text;
  *--at = 0, *--at = '\n';
  do *--at = '0' + value % 10;
  while (value /= 10);
  *--at = ' ';
  semihost(4, name);
  semihost(4, at);
}

static void leave(int status) { semihost(0x20, (uint32_t[]){0x20026, status}); }
static void fault(void) { leave(99); }
static void tick(void) { wraps++; }

void reset(void) {
  REGISTER(0xe000ed88) |= 0xf << 20;  // turns the FPU on
  __asm__ volatile("dsb; isb");
  uint32_t *const frame = __builtin_frame_address(0);
  volatile uint32_t *word = data_start;
  for (const uint32_t *from = data_image; word < data_end;) *word++ = *from++;
  while (word < bss_end) *word++ = 0;
  while (word < frame - 16) *word++ = PAINT;

  REGISTER(0xe000e014) = 0xffffff, REGISTER(0xe000e018) = 0, REGISTER(0xe000e010) = 7;
  const int status = main();
  const uint32_t ticks = (wraps << 24) + (0xffffff - REGISTER(0xe000e018));
  for (word = bss_end; *word == PAINT;) word++;
  report("stack", (stack_top - word) * 4);
  report("static_ram", (bss_end - data_start) * 4);
  report("instructions", ticks * INSTRUCTIONS_A_TICK);
  leave(status);
}

__attribute__((section(".vectors"), used)) static void *const VECTORS[16] = {
    stack_top, reset, fault, fault, [15] = tick};
