"""Metrics, baselines and reports, with a module or package for each value of `task=`."""
