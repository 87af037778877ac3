import numpy as np
import scipy.linalg  # noqa: F401 (so that its BLAS gets the caller's setting too)
from threadpoolctl import threadpool_info, threadpool_limits

from mpsim import models
from mpsim.support.blas import one_blas_thread


def threads():
    return {found["num_threads"] for found in threadpool_info() if found["user_api"] == "blas"}


def test_the_last_of_two_overlapping_users_restores_the_callers_setting():
    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        during = threads()
        second.__exit__(None, None, None)
        assert (during, threads()) == ({1}, {2})


def test_a_trained_net_does_not_depend_on_the_number_of_threads():
    patterns, found = np.random.default_rng(0).choice([-1, 1], (5, 400)), []
    for count in (1, 2):
        with threadpool_limits(count):
            found.append(models.bgn(patterns, epochs=2).fibers().weight)
    assert np.array_equal(*found)
