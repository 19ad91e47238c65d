from .errors import MouvanceError as MouvanceError
