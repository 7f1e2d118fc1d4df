# `make run` and `make test` do all their own set-up. They need cargo, a C compiler and Python.

PREFIX ?= /usr/local
# For a microcontroller: a Rust target such as thumbv7em-none-eabihf, and its binutils' prefix.
TARGET ?=
CROSS ?= $(if $(filter thumb%,$(TARGET)),arm-none-eabi-,$(if $(filter riscv%,$(TARGET)),riscv64-unknown-elf-))
# DVS_BASIC=1 leaves out all but a raw drift's code, for a part with little flash.
export DVS_BASIC
BASIC := $(filter 1,$(DVS_BASIC))
PROFILE ?= $(if $(BASIC),basic,$(if $(findstring -none-,$(TARGET)),firmware,release))
BUILD ?= build$(if $(TARGET),/$(TARGET))$(if $(BASIC),/basic)
CARGO_TARGET_DIR ?= target
CARGO_FLAGS ?=
VENV ?= .venv
CFLAGS ?= -O2
WARNINGS := -Wall -Wextra -Werror

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
ifeq ($(shell uname),Darwin)
SHARED := libdvs.dylib
SONAME := libdvs.0.dylib
else
SHARED := libdvs.so
SONAME := libdvs.so.0
endif
RAW := $(CARGO_TARGET_DIR)/$(if $(TARGET),$(TARGET)/)$(PROFILE)
LIB := $(BUILD)/lib
PYTHON := $(VENV)/bin/python

# The tests start makes of their own.
unexport MAKEFLAGS MFLAGS

.PHONY: all cargo static shared python run test test-cross test-slow lint header bench fuzz mutants install clean

all: static $(if $(TARGET),,shared)

cargo:
	cargo build --locked -p dvs-capi --profile $(PROFILE) --target-dir $(CARGO_TARGET_DIR) \
	  $(if $(TARGET),--target $(TARGET)) $(CARGO_FLAGS)
	@mkdir -p $(LIB)

static: cargo
	@test $(LIB)/libdvs.a -nt $(RAW)/libdvs.a || CROSS=$(CROSS) tools/seal.sh $(RAW)/libdvs.a $(LIB)/libdvs.a

shared: cargo
	@cmp -s $(RAW)/$(SHARED) $(LIB)/$(SONAME) || install $(RAW)/$(SHARED) $(LIB)/$(SONAME)
	@ln -sf $(SONAME) $(LIB)/$(SHARED)

run: shared
	@for name in mixture molecules; do \
	  $(CC) $(CFLAGS) $(WARNINGS) -Iinclude examples/c/$$name.c -o $(BUILD)/$$name \
	    -L$(LIB) -Wl,-rpath,$(abspath $(LIB)) -ldvs -lm && $(BUILD)/$$name || exit; \
	done

$(VENV)/ready: python/tests/requirements.txt
	python3 -m venv $(VENV)
	$(PYTHON) -m pip install -q -r $<
	@touch $@

# Makes python/dvs importable from the checkout.
python: shared $(VENV)/ready
	@mkdir -p python/dvs/_native
	@install $(LIB)/$(SONAME) python/dvs/_native/$(SHARED)

test: all python
	cargo test --locked
	cargo test --locked --profile dev --test debug_stack
	$(PYTHON) -m pytest -m "not cross and not slow"

test-cross: all python
	$(PYTHON) -m pytest -m cross

test-slow: all python
	cargo test --locked -- --ignored
	$(PYTHON) -m pytest -m slow

lint: $(VENV)/ready
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	cargo clippy --locked --no-default-features -- -D warnings
	for crate in examples/no_std benches/rust fuzz; do \
	  (cd $$crate && cargo fmt --check && cargo clippy --all-targets -- -D warnings) || exit; \
	done
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy
	$(PYTHON) tools/bindings.py --check

header:
	python3 tools/bindings.py

bench: all python
	$(PYTHON) -m pip install -q -r benches/requirements.txt
	PYTHONPATH=$(CURDIR)/python $(PYTHON) benches/speed.py $(BENCH)

FUZZ_SECONDS ?= 600
fuzz:
	fuzz/run $(FUZZ_SECONDS)

mutants:
	cargo mutants -f 'src/control/**' -f 'src/solver/**' -f 'src/process/**' -f src/decode.rs \
	  --output $(CARGO_TARGET_DIR) -C --lib -C --test=kernel

install: all
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(PREFIX)/lib/pkgconfig" "$(DESTDIR)$(PREFIX)/lib/cmake/dvs"
	install -m 644 include/dvs.* "$(DESTDIR)$(PREFIX)/include"
	install -m 644 $(LIB)/libdvs.a "$(DESTDIR)$(PREFIX)/lib"
ifeq ($(TARGET),)
	install $(LIB)/$(SONAME) "$(DESTDIR)$(PREFIX)/lib"
	ln -sf $(SONAME) "$(DESTDIR)$(PREFIX)/lib/$(SHARED)"
endif
	for file in pkgconfig/dvs.pc cmake/dvs/dvs-config.cmake cmake/dvs/dvs-config-version.cmake; do \
	  sed 's/@VERSION@/$(VERSION)/; s/@SONAME@/$(SONAME)/' cmake/$${file##*/}.in >"$(DESTDIR)$(PREFIX)/lib/$$file" || exit; \
	done

clean:
	rm -rf build $(CARGO_TARGET_DIR) python/dvs/_native
