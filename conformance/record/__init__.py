"""Asks the control plane what becomes of a case."""
