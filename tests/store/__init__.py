import pytest

pytest.register_assert_rewrite("tests.store.contract", "tests.store.filtering", "tests.store.searching")
