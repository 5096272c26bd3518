from functools import partial

import pytest

pytest.register_assert_rewrite("gradebook_samples")


@pytest.fixture
def check(tmp_path):
    import gradebook_samples

    return partial(gradebook_samples.check, tmp_path)
