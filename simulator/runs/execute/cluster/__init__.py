"""Playing chunks on a Dask cluster."""
