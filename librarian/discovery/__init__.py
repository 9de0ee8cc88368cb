"""Learns from the agents' work without a model: observations in, proposed memories out."""
