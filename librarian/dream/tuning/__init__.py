"""Fitting the judge to the operator's decisions."""
