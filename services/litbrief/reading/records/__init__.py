"""Bibliographies and dumps, which hold a record for each paper."""
