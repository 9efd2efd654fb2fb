"""The web app and HTTP/JSON. Both are clients of the gateway, with the user's own token."""
