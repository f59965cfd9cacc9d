import os
from pathlib import Path

# Tests keep their machine code out of the user's cache, and share it with the commands that they start.
os.environ.setdefault("CARDSIM_CACHE", str(Path(__file__).parent.parent / ".machine_code_cache"))
