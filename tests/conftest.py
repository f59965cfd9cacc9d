import os
from pathlib import Path

from hypothesis import HealthCheck, settings

# Tests keep their machine code out of the user's cache, and share it with the commands that they start.
os.environ.setdefault("CARDSIM_CACHE", str(Path(__file__).parent.parent / ".machine_code_cache"))

# Property tests are seeded, and a slow machine does not fail them.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
