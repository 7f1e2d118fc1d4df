/* A part with 256 KB of flash and 64 KB of RAM. A program that needs more does not link. */
MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 64K
}
ENTRY(reset)
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) . = ALIGN(4); } > flash
  .data : { data_start = .; *(.data .data.*) . = ALIGN(4); data_end = .; } > ram AT > flash
  .bss : { *(.bss .bss.* COMMON) . = ALIGN(4); bss_end = .; } > ram
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
  data_image = LOADADDR(.data);
  stack_top = ORIGIN(ram) + LENGTH(ram);
}
