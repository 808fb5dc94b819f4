"""Constrained clusterers."""

from activecc.cluster.kmeans import COPKMeans, MKMeans, MPCKMeans, PCKMeans

__all__ = ["COPKMeans", "MKMeans", "MPCKMeans", "PCKMeans"]
