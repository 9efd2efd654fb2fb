"""Measures a deployment, or reports from anywhere. A client: it runs no service."""
