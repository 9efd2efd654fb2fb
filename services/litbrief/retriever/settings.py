"""The retriever's settings."""

import os
from typing import Literal

from pydantic import Field, FilePath, HttpUrl, SecretStr

from litbrief.runtime.settings import Settings

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"


class RetrieverSettings(Settings):
    """The retriever."""

    opensearch_url: HttpUrl | None = Field(
        None, description="The OpenSearch cluster. Unset, the index is embedded in the home folder."
    )
    opensearch_index: str = Field(
        "litbrief",
        pattern=r"^[a-z0-9][a-z0-9_.-]{0,199}$",
        description="What the names of this site's indexes and aliases begin with.",
    )
    opensearch_user: str | None = Field(None, description="The user for basic authentication.")
    opensearch_password: SecretStr | None = Field(None, description="That user's password.")
    opensearch_ca: FilePath | None = Field(
        None, description="The authority of the cluster's certificate. Unset, the public ones."
    )
    opensearch_cert: FilePath | None = Field(
        None, description="A client certificate, for a cluster that demands one."
    )
    opensearch_key: FilePath | None = Field(None, description="That certificate's private key.")
    opensearch_shards: int = Field(1, ge=1, description="Primary shards of a new index.")
    opensearch_replicas: int = Field(
        1, ge=0, description="Copies of each shard in a new index, as far as there are nodes."
    )

    embedder: str = Field(
        DEFAULT_EMBEDDER,
        description="The embedding model: a hub repository, a folder, or the name that "
        "`embedder_url` serves it under. After changing it, run `litbrief reindex`.",
    )
    embedder_url: HttpUrl | None = Field(
        None, description="An OpenAI-style server with `/v1/embeddings`. Unset, it runs on the CPU."
    )
    embedder_api_key: SecretStr | None = Field(None, description="That server's bearer token.")
    embedder_file: str = Field(
        "onnx/model_quantized.onnx", description="The ONNX file in the repository or folder."
    )
    embedder_pooling: Literal["mean", "cls"] = Field(
        "mean", description="How a local model's token vectors become one: see its model card."
    )
    embedder_max_tokens: int = Field(
        256, ge=16, description="How much of a passage or question a local model reads."
    )
    embedder_query_prefix: str = Field("", description="Put before questions, as E5's `query: `.")
    embedder_passage_prefix: str = Field("", description="Likewise, before passages.")
    min_relevance: float = Field(
        0.38,
        ge=0,
        le=1,
        description='Where no passage is this relevant, a search gives "no evidence".',
    )
    reranker: str | None = Field(
        None, description="A cross-encoder that reorders the best passages. Unset, none."
    )
    reranker_url: HttpUrl | None = Field(
        None, description="A server with `/v1/rerank`. Unset, the reranker runs on the CPU."
    )
    reranker_api_key: SecretStr | None = Field(None, description="That server's bearer token.")
    reranker_depth: int = Field(30, ge=2, le=1000, description="How many passages it reads.")

    ingest_workers: int = Field(
        default_factory=lambda: min(os.cpu_count() or 1, 8),
        ge=1,
        description="Cores for reading and embedding. Unset, the machine's, up to 8.",
    )
    passage_chars: int = Field(1000, ge=200, le=8000, description="The usual size of a passage.")
    parse_seconds: int = Field(300, ge=1, description="The longest that one paper may be parsed.")
    parse_memory_mb: int = Field(4096, ge=128, description="The most memory that a parser may use.")
    max_pages: int = Field(5000, ge=1, description="The most pages in one PDF.")
    max_ocr_pages: int = Field(100, ge=0, description="The most scanned pages in one PDF.")
    max_file_mb: int = Field(512, ge=1, description="The largest document, in MiB.")
    max_bulk_file_mb: int = Field(
        16_384, ge=1, description="The largest archive, bibliography or dump, in MiB."
    )
    storage_quota_mb: int = Field(
        10_240,
        ge=1,
        description="The files and text that one user may keep, in MiB. "
        "Curators and admins have no quota.",
    )
    ingest_turn_seconds: float = Field(
        30, ge=0, description="How long a bulk file is read before other users' files get a turn."
    )
