"""The store, SQLite or PostgreSQL. Each service owns its tables and their migrations."""
