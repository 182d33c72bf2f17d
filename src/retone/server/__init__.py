"""The HTTP service and its page. A request passes the `gate`, is parsed by `schema`, and waits in the `batcher`."""
