"""A second executor: the same block tasks on a Dask cluster."""
