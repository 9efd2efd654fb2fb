import json

import pytest
import yaml

from scripts import generate_chart_schemas, generate_dashboards
from tests.kubernetes.support import VALUES, Refused, container_of, find, render
from tests.support.deployment import ROOT

pytestmark = pytest.mark.kubernetes

OWN_DATABASES = {
    "postgresql": {"existingSecret": "database"},
    "opensearch": {"url": "http://search:9200"},
}


def variables(manifests, role):
    entries = container_of(find(manifests, "Deployment", role))["env"]
    named = {entry["name"]: entry.get("value", entry.get("valueFrom")) for entry in entries}
    assert len(named) == len(entries)
    return named


def engine_arguments(**values):
    return find(render("litbrief-model", **values), "ServingRuntime")["spec"]["containers"][0][
        "args"
    ]


@pytest.mark.parametrize("example", sorted(path.stem for path in VALUES.iterdir()))
def test_the_api_server_admits_each_example(cluster, example):
    cluster.admit(render("litbrief-model" if example.startswith("model-") else "litbrief", example))


@pytest.mark.parametrize("kserve", [True, False])
@pytest.mark.parametrize("engine", ["vllm", "tgi"])
@pytest.mark.parametrize("weights", [{"tokenSecret": "hub"}, {"claim": "models", "path": "a"}])
def test_the_api_server_admits_each_kind_of_model_pod(cluster, kserve, engine, weights):
    values = {"kserve": kserve, "engine": engine, "weights": weights, "maxReplicas": 2, "fp8": True}
    cluster.admit(render("litbrief-model", **values))


@pytest.mark.parametrize("path", sorted((ROOT / "k8s").glob("*-job.yaml")), ids=lambda p: p.stem)
def test_the_api_server_admits_each_job(cluster, path):
    manifests = list(yaml.safe_load_all(path.read_text()))
    for manifest in manifests:
        manifest["metadata"]["namespace"] = "litbrief"
    cluster.admit(manifests)


def test_the_api_server_would_refuse_root_and_a_misspelt_field(cluster):
    with pytest.raises(Refused, match="runAsUser=0"):
        cluster.admit(render("litbrief", "trial", pods={"securityContext": {"runAsUser": 0}}))
    with pytest.raises(Refused, match="limts"):
        cluster.admit(render("litbrief-model", resources={"limts": {}}))


def test_generated_secrets_outlive_upgrades_rollbacks_and_the_release(cluster):
    release = "kept", "--namespace=litbrief", "--no-hooks"
    install = "upgrade", "--install", *release, "charts/litbrief", f"--values={VALUES}/trial.yaml"

    def secrets():
        text = cluster.kubectl("get", "secret/kept-secrets", "--namespace=litbrief", "-o=json")
        return json.loads(text)["data"]

    cluster.helm(*install)
    first = secrets()
    assert len(set(first.values())) == 3
    for step in (install, install, ("rollback", *release), ("uninstall", *release), install):
        cluster.helm(*step)
        assert secrets() == first


def test_with_an_existing_secret_every_rendering_is_the_same():
    first, second = (render("litbrief", "trial", existingSecret="mine") for _ in range(2))
    assert first == second
    assert "Secret" not in {manifest["kind"] for manifest in first}


@pytest.mark.parametrize("values", [OWN_DATABASES, yaml.safe_load((VALUES / "trial.yaml").open())])
def test_it_needs_no_operator_and_no_particular_user(cluster, values):
    anyone = dict.fromkeys(["runAsUser", "runAsGroup", "fsGroup"])
    manifests = render("litbrief", **values, pods={"securityContext": anyone})
    groups = {manifest["apiVersion"].rpartition("/")[0] for manifest in manifests}
    assert groups <= {"", "apps", "autoscaling", "batch", "networking.k8s.io", "policy"}
    assert not find(manifests, "Deployment", "writer")["spec"]["template"]["spec"][
        "securityContext"
    ]
    cluster.admit(manifests)


@pytest.mark.parametrize(
    ("chart", "values", "cause"),
    [
        ("litbrief", {"opensearch": {"bundled": True}}, "postgresql.existingSecret"),
        ("litbrief", {"postgresql": {"bundled": True}}, "opensearch.url"),
        ("litbrief", OWN_DATABASES | {"opensearch": {"bundled": True, "url": "x"}}, "not both"),
        ("litbrief", OWN_DATABASES | {"exmples": True}, "exmples"),
        ("litbrief", OWN_DATABASES | {"services": {"writer": {"replica": 3}}}, "replica"),
        ("litbrief", OWN_DATABASES | {"settings": {"oidc_isuer": "x"}}, "oidc_isuer"),
        ("litbrief-model", {"engine": "sglang"}, "engine"),
        ("litbrief-model", {"speculation": {"token": 4}}, "token"),
    ],
)
def test_wrong_values_are_refused_by_name(chart, values, cause):
    with pytest.raises(Refused, match=cause):
        render(chart, **values)


def test_settings_reach_the_services_as_they_were_written():
    settings = {"queued_reports": 2_000_000, "min_relevance": 0.25, "admin_group": 'a: "b" #c'}
    own = {"gateway": {"settings": {"min_relevance": 0}}}
    manifests = render("litbrief", "trial", settings=settings, services=own)
    gateway, retriever = variables(manifests, "gateway"), variables(manifests, "retriever")
    assert gateway["LITBRIEF_QUEUED_REPORTS"] == "2000000"
    assert gateway["LITBRIEF_ADMIN_GROUP"] == 'a: "b" #c'
    assert (gateway["LITBRIEF_MIN_RELEVANCE"], retriever["LITBRIEF_MIN_RELEVANCE"]) == ("0", "0.25")


def test_sign_in_is_on_and_the_writer_holds_neither_its_key_nor_the_database():
    manifests = render("litbrief", **OWN_DATABASES)
    guarded = {"LITBRIEF_ADMIN_KEY", "LITBRIEF_DATABASE_URL"}
    assert guarded <= variables(manifests, "gateway").keys()
    assert not guarded & variables(manifests, "writer").keys()


def test_a_thinking_release_is_internal_and_a_url_is_not():
    def writer(**model):
        return variables(render("litbrief", "trial", models={"thinking": model}), "writer")

    service = find(render("litbrief-model", release="big", kserve=False), "Service")
    inside = writer(release="big")
    assert inside["LITBRIEF_THINKING_URL"] == f"http://{service['metadata']['name']}.litbrief.svc"
    assert inside["LITBRIEF_THINKING_INTERNAL"] == "true"
    assert "LITBRIEF_THINKING_INTERNAL" not in writer(url="https://models.example.com")


@pytest.mark.parametrize("speculation", [{}, {"stepTokens": 256}, {"tokens": 3}, {"stepTokens": 8}])
def test_speculation_tapers_to_nothing_within_its_budget(speculation):
    flag = "--speculative-config="
    (argument,) = (a for a in engine_arguments(speculation=speculation) if a.startswith(flag))
    rows = json.loads(argument.removeprefix(flag))["num_speculative_tokens_per_batch_size"]
    assert [first for first, _, _ in rows] == [1] + [last + 1 for _, last, _ in rows[:-1]]
    assert rows[0][2] > 0 == rows[-1][2]
    assert all(last * (n + 1) <= speculation.get("stepTokens", 128) for _, last, n in rows[:-1])


def test_fp8_is_opt_in():
    added = set(engine_arguments(fp8=True)) - set(engine_arguments())
    assert added == {"--quantization=fp8_per_tensor"}


@pytest.mark.parametrize("script", [generate_chart_schemas, generate_dashboards])
def test_generated_files_are_current(script):
    stale = [path.name for path, text in script.render().items() if path.read_text() != text]
    assert not stale, f"run python -m {script.__name__}"


def test_the_dockerfiles_share_their_first_stage():
    assert len({path.read_text().split("\nFROM ")[1] for path in ROOT.glob("Dockerfile*")}) == 1
