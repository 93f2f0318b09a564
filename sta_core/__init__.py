"""The Soft-supervised Topological Autoencoder: arrays in, arrays out."""
