"""Playing what a run folder lacks, in chunks, on threads or a cluster."""
