"""AstaBrief's recipe on a site's own data. A client: it runs no service."""
