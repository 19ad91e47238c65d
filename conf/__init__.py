"""Hydra configuration: the values. Their types are the dataclasses that `_target_` names."""
