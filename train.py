"""Train a model: python train.py model=brnn chunk=3"""

from mouvance.training.main import launch_training

if __name__ == "__main__":
    launch_training()
