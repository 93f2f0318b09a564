"""Text as the vectors of a pretrained sentence encoder. Its libraries load on first use."""
