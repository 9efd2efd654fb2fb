"""Real PostgreSQL and OpenSearch servers."""

import os
import shutil
import signal
import subprocess
import urllib.request
import uuid
from contextlib import contextmanager

import psycopg

from tests.support.programs import (
    NOBODY,
    Process,
    free_port,
    install,
    unprivileged,
    unprivileged_folder,
)


class Postgres(Process):
    def __init__(self, folder, host):
        self.programs = install("postgresql", "postgresql 17.*") / "bin"
        self.host, self.port = host, free_port()
        initdb = [self.programs / "initdb", "-D", "data", "-U", "litbrief", "-A", "trust"]
        initdb += ["-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([*unprivileged(), *initdb], check=True, capture_output=True, cwd=folder)
        with (folder / "data/pg_hba.conf").open("a") as access:
            access.write("host all all all trust\n")
        command = [self.programs / "postgres", "-D", "data", "-h", host, "-p", str(self.port)]
        command += ["-k", "", "-N", "200"]
        super().__init__(
            [*unprivileged(), *command], ready=self._answers, log=folder / "log", cwd=folder
        )

    def url(self, database="postgres"):
        return f"postgresql://litbrief@{self.host}:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def kill(self):
        """As a crash does, with no checkpoint. SIGKILL would leave its children running."""
        self.popen.send_signal(signal.SIGQUIT)
        self.popen.wait()

    stop = kill

    def _answers(self):
        probe = [self.programs / "pg_isready", "-q", "-d", self.url()]
        return subprocess.run(probe, check=False).returncode == 0


class OpenSearch(Process):
    def __init__(self, folder, host, heap):
        prefix = install("opensearch", "opensearch 3.5.*")
        home = next(prefix.glob("**/lib/opensearch-3*.jar")).parents[1]
        (home / "plugins").mkdir(exist_ok=True)
        config = shutil.copytree(home / "config", folder / "config")
        # Short-lived and small: the quick compiler alone, and no logs beside the program.
        (config / "jvm.options").write_text(
            f"-Xms{heap}\n-Xmx{heap}\n-XX:+UseSerialGC\n-Djava.io.tmpdir={folder}\n"
            + "".join(
                line
                for line in (home / "config/jvm.options").read_text().splitlines(keepends=True)
                if "javaagent" in line or "--add-" in line
            )
        )
        if unprivileged():
            for path in (config, *config.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
        port = free_port()
        self.url = f"http://{host}:{port}"
        settings = {
            "discovery.type": "single-node",
            "http.host": host,
            "http.port": port,
            "transport.host": "127.0.0.1",
            "transport.port": free_port(),
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": str(folder),
        }
        options = [f"-E{name}={value}" for name, value in settings.items()]
        super().__init__(
            [*unprivileged(), home / "bin/opensearch", *options],
            ready=self._answers,
            log=folder / "log",
            cwd=folder,
            env=environment,
        )

    stop = Process.kill

    def _answers(self):
        health = f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=1s"
        with urllib.request.urlopen(health, timeout=5) as reply:
            return reply.status == 200


@contextmanager
def running_postgres(host="127.0.0.1"):
    with unprivileged_folder() as folder, Postgres(folder, host) as server:
        yield server


@contextmanager
def running_opensearch(host="127.0.0.1", heap="512m"):
    with unprivileged_folder() as folder, OpenSearch(folder, host, heap) as server:
        yield server
