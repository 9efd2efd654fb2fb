"""Helm, kubectl, promtool and a real Kubernetes API server, with no node or controller."""

import json
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from functools import cache

import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.deployment import ROOT
from tests.support.programs import PROGRAMS, Process, free_port, install

VALUES = ROOT / "k8s/values"


@cache
def program(name):
    specs = "kubernetes-server 1.34.*", "kubernetes-client 1.34.*", "etcd", "kubernetes-helm 4.*"
    return install("kubernetes", *specs) / "bin" / name


def promtool():
    """conda-forge's Prometheus lacks it, so unless it is installed, Debian's is unpacked."""
    folder = PROGRAMS / "promtool"
    path = shutil.which("promtool") or shutil.which("promtool", path=folder / "usr/bin")
    if not path:
        folder.mkdir(parents=True, exist_ok=True)
        run("apt-get", "download", "prometheus", cwd=folder)
        run("dpkg", "--extract", next(folder.glob("*.deb")), folder)
    return path or folder / "usr/bin/promtool"


class Refused(Exception):
    pass


def run(*command, stdin=None, cwd=ROOT):
    done = subprocess.run(
        command, input=stdin, cwd=cwd, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise Refused(done.stdout + done.stderr)
    return done.stdout


def render(chart, *examples, release="litbrief", **values):
    """The chart's manifests, under those examples' values and then the keyword arguments."""
    files = [f"--values={VALUES / name}.yaml" for name in examples]
    command = [program("helm"), "template", release, f"charts/{chart}", "--namespace=litbrief"]
    text = run(*command, *files, "--values=-", stdin=json.dumps(values))
    return [manifest for manifest in yaml.safe_load_all(text) if manifest]


def find(manifests, kind, name=""):
    (found,) = (m for m in manifests if m["kind"] == kind and m["metadata"]["name"].endswith(name))
    return found


def container_of(deployment):
    return deployment["spec"]["template"]["spec"]["containers"][0]


def alert_rules():
    return find(render("litbrief", "production"), "PrometheusRule")["spec"]


class Cluster:
    def __init__(self, kubeconfig):
        self.kubeconfig = kubeconfig

    def kubectl(self, *arguments, stdin=None):
        own = f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.kubeconfig.parent}"
        return run(program("kubectl"), *own, *arguments, stdin=stdin)

    def helm(self, *arguments):
        return run(program("helm"), f"--kubeconfig={self.kubeconfig}", *arguments)

    def admit(self, manifests):
        """Pod Security only warns about a Deployment's pods, so a warning is a refusal."""
        options = "--server-side", "--dry-run=server", "--validate=strict", "--warnings-as-errors"
        self.kubectl("apply", *options, "-f", "-", stdin=yaml.safe_dump_all(manifests))


@contextmanager
def running_cluster(folder):
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token = free_port(), secrets.token_hex()
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    key = ec.generate_private_key(ec.SECP256R1())
    (folder / "key").write_bytes(key.private_bytes(*form, serialization.NoEncryption()))
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    cluster = Cluster(folder / "kubeconfig")
    cluster.kubeconfig.write_text(json.dumps(config))

    def ready():
        try:
            return cluster.kubectl("get", "--raw=/readyz")
        except Refused:
            return False

    etcd = [program("etcd"), "--unsafe-no-fsync", f"--listen-peer-urls={peer}"]
    etcd += [f"--listen-client-urls={store}", f"--advertise-client-urls={store}"]
    api = [program("kube-apiserver"), f"--etcd-servers={store}", f"--secure-port={port}"]
    api += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--cert-dir=."]
    api += ["--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16"]
    api += ["--token-auth-file=tokens", "--authorization-mode=RBAC"]
    api += ["--service-account-issuer=test", "--disable-admission-plugins=ServiceAccount"]
    api += ["--service-account-key-file=key", "--service-account-signing-key-file=key"]
    with (
        Process(etcd, ready=lambda: True, log=folder / "etcd.log", cwd=folder),
        Process(api, ready=ready, log=folder / "api.log", cwd=folder),
    ):
        cluster.kubectl("apply", "-f", "k8s/namespace.yaml")
        yield cluster
