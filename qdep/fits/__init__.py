"""Fits and transforms that the studies need: arrays in, arrays out."""
