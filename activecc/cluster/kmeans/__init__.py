"""The k-means family: one loop, with a rule for constraints and an objective plugged in."""

from activecc.cluster.kmeans.estimators import COPKMeans, PCKMeans
from activecc.cluster.kmeans.metric_estimators import MKMeans, MPCKMeans

__all__ = ["COPKMeans", "MKMeans", "MPCKMeans", "PCKMeans"]
