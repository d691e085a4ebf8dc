"""Runs a site's own Python for brine. `interpreter.rs` is the other side."""
