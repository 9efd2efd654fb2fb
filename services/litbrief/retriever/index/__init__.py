"""The search index, embedded or in OpenSearch. It can always be rebuilt from the store."""
