"""Ends every run with the line `N passed, N failed`."""


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed, failed, errors = (len(reporter.stats.get(k, [])) for k in ("passed", "failed", "error"))
    reporter.write_line(f"{passed} passed, {failed + errors} failed")
