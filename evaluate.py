"""Evaluate models and methods: python evaluate.py task=lemmas"""

from mouvance.training.main import launch_evaluation

if __name__ == "__main__":
    launch_evaluation()
