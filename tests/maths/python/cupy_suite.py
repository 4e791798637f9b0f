"""Runs a seeded sample of CuPy's own tests of matmul, einsum, random and fft, from the folder that it is given."""

import collections
import os
import random
import sys

import pytest

FILES = {
    "math_tests/test_matmul.py": 40,
    "linalg_tests/test_einsum.py": 25,
    "random_tests/test_generator.py": 60,
    "fft_tests/test_fft.py": 150,
}
# These need cuSOLVER, and generators that ptxe lacks.
LEFT_OUT = ["MultivariateNormal", "test_methods"]
# CuPy then skips the tests that need two devices.
os.environ["CUPY_TEST_GPU_LIMIT"] = "1"


class Sampler:
    def __init__(self, count):
        self.count, self.outcomes = count, collections.Counter()

    def pytest_collection_modifyitems(self, items):
        self.total = len(items)
        wanted = [it for it in items if not any(word in it.nodeid for word in LEFT_OUT)]
        items[:] = random.Random(1).sample(wanted, min(self.count, len(wanted)))

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or report.outcome != "passed":
            self.outcomes[report.outcome] += 1


codes = []
for file, count in FILES.items():
    sampler = Sampler(count)
    options = ["-q", "--tb=line", "--noconftest", "--import-mode=importlib", "-p", "no:cacheprovider", "-c", "/dev/null"]
    codes.append(pytest.main([*options, "-W", "ignore", f"{sys.argv[1]}/{file}"], [sampler]))
    print(f"{file}: of {sampler.total}, {dict(sampler.outcomes)}", flush=True)
sys.exit(max(codes))
