"""Finding a site's processes, among those that the tests started."""

from contextlib import suppress

import psutil

from tests.stack import Stack


def web_server(site):
    return psutil.Process((site.processes["web"] if isinstance(site, Stack) else site.process).pid)


def processes_of(site):
    roots = site.processes.values() if isinstance(site, Stack) else [site.process]
    found = []
    for root in roots:
        with suppress(psutil.NoSuchProcess):
            found += [psutil.Process(root.pid), *psutil.Process(root.pid).children(recursive=True)]
    return found


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
