"""`evenblur results`: a scan's database over HTTP. The scoring service knows nothing of it."""
