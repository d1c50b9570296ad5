"""A throw-away Kubernetes control plane on loopback, and a client for it."""
