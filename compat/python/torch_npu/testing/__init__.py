"""What the tests of extensions use."""
