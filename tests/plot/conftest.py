import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def _no_figure_outlives_its_test():
    yield
    pyplot.close("all")
