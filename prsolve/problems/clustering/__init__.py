"""Clustering: k-means with free or discrete centres, k-median, k-center and facility location."""
