import pytest

pytest.register_assert_rewrite("tests.formats.carrying_on", "tests.formats.samples")
