"""The web application: HTTP, TLS, the REST API and the pages."""
