"""Has pytest run the katas' checks."""


def pytest_configure(config):
    config.pluginmanager.import_plugin("grader.student.plugin")
