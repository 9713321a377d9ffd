"""What the builds of extensions use."""
