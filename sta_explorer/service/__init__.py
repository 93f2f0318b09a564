"""Runs: settings, store, scheduling, frames and analyses."""
