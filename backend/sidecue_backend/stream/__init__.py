"""Live sessions on /v1/stream: their sockets, their queues and the load on the server."""
