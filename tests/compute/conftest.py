from devices import budget, complaints, compute, engine, open_device, vulkan  # noqa: F401
