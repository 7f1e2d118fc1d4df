//! The built-in GDSS networks.
