import gc
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Tests keep their machine code out of the user's cache, and share it with the commands that they start.
os.environ.setdefault("CARDSIM_CACHE", str(Path(__file__).parent.parent / ".machine_code_cache"))
# Each training takes a minute, so only the tests that are about that let a learner be seated unasked.
os.environ["CARDSIM_EFFORT"] = "0"

# Containers often forbid bytecode, and each command that a test starts would then compile our source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# As in the command: idle BLAS threads spin, and a search for garbage is slow among large libraries.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(20_000)

# No test cuts the power, so waiting for the disk proves nothing.
os.fsync = lambda descriptor: None

# Property tests are seeded, and a slow machine does not fail them.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # what has been imported is never garbage


@pytest.fixture(scope="module")
def browser():
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    if not (chromium := next(filter(None, found), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
